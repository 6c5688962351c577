// cuDNN: a version number does not prove that an install works. One checked convolution does.
//
// Build: nvcc -std=c++17 -I../../Common cudnn.cu -lcudnn -o cudnn
// Needs: cudnn

#include <cudnn.h>

#include <chrono>
#include <vector>

#include "helper.h"

constexpr int kChannels = 3;  // planes in the image
constexpr int kFilters = 8;   // planes in the output
constexpr int kSide = 3;      // of a filter
constexpr int kPad = kSide / 2;

// One output pixel: the filter laid over every channel of the image, with zeros past its edges.
float pixel_on_cpu(const std::vector<float>& image, const std::vector<float>& weights, int height,
                   int width, int filter, int row, int column) {
  float sum = 0;
  for (int channel = 0; channel < kChannels; ++channel) {
    for (int tap = 0; tap < kSide * kSide; ++tap) {
      const int y = row + tap / kSide - kPad;
      const int x = column + tap % kSide - kPad;
      if (y < 0 || y >= height || x < 0 || x >= width) continue;
      sum += image[(channel * height + y) * width + x] *
             weights[(filter * kChannels + channel) * kSide * kSide + tap];
    }
  }
  return sum;
}

int main(int argc, char** argv) {
  primer::Options options(argc, argv, "Check a cuDNN install with one convolution");
  // The limit keeps a tensor below 2^31 elements, which cuDNN counts in an int.
  const int height = static_cast<int>(options.size("height", 131, "rows of the image", 16'000));
  const int width = static_cast<int>(options.size("width", 203, "columns of the image", 16'000));
  options.finish();
  if (primer::emulated()) primer::skip("cuDNN runs machine code, and the emulator runs only PTX");

  // The compiler found the header and the loader found the library: they may be two installs.
  int major = 0;
  int minor = 0;
  CHECK(cudnnGetProperty(MAJOR_VERSION, &major));
  CHECK(cudnnGetProperty(MINOR_VERSION, &minor));
  std::printf("header: cuDNN %d.%d; library: cuDNN %d.%d, built for CUDA %zu\n", CUDNN_MAJOR,
              CUDNN_MINOR, major, minor, cudnnGetCudartVersion() / 1000);
  CHECK(cudaSetDevice(options.device()));

  const size_t pixels = static_cast<size_t>(height) * width;
  const size_t image_bytes = primer::bytes<float>(kChannels, pixels);
  const size_t weight_bytes = primer::bytes<float>(kFilters, size_t{kChannels} * kSide * kSide);
  const size_t out_bytes = primer::bytes<float>(kFilters, pixels);
  primer::require_memory(image_bytes + weight_bytes + out_bytes);
  // Sums of small whole numbers are exact, even where cuDNN rounds its inputs for tensor cores.
  const auto image = primer::random_integers<float>(kChannels * pixels, options.seed(), -9, 9);
  const auto weights =
      primer::random_integers<float>(weight_bytes / sizeof(float), options.seed() + 1, -9, 9);
  std::vector<float> expected;
  for (int filter = 0; filter < kFilters; ++filter) {
    for (int pixel = 0; pixel < height * width; ++pixel) {
      expected.push_back(
          pixel_on_cpu(image, weights, height, width, filter, pixel / width, pixel % width));
    }
  }

  // A descriptor holds a shape and a layout, and no data. NCHW is image, channel, row, column.
  cudnnHandle_t handle = nullptr;
  cudnnTensorDescriptor_t image_shape = nullptr;
  cudnnTensorDescriptor_t out_shape = nullptr;
  cudnnFilterDescriptor_t weight_shape = nullptr;
  cudnnConvolutionDescriptor_t convolution = nullptr;
  CHECK(cudnnCreate(&handle));
  CHECK(cudnnCreateTensorDescriptor(&image_shape));
  CHECK(cudnnCreateTensorDescriptor(&out_shape));
  CHECK(cudnnCreateFilterDescriptor(&weight_shape));
  CHECK(cudnnCreateConvolutionDescriptor(&convolution));
  CHECK(cudnnSetTensor4dDescriptor(image_shape, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT,  //
                                   1, kChannels, height, width));
  CHECK(cudnnSetTensor4dDescriptor(out_shape, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT,  //
                                   1, kFilters, height, width));
  CHECK(cudnnSetFilter4dDescriptor(weight_shape, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW,  //
                                   kFilters, kChannels, kSide, kSide));
  const int stride = 1;
  const int dilation = 1;
  CHECK(cudnnSetConvolution2dDescriptor(convolution, kPad, kPad, stride, stride, dilation, dilation,
                                        CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));

  float* d_image = nullptr;
  float* d_weights = nullptr;
  float* d_out = nullptr;
  CHECK(cudaMalloc(&d_image, image_bytes));
  CHECK(cudaMalloc(&d_weights, weight_bytes));
  CHECK(cudaMalloc(&d_out, out_bytes));
  CHECK(cudaMemcpy(d_image, image.data(), image_bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(d_weights, weights.data(), weight_bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemset(d_out, 0xff, out_bytes));

  // This algorithm is seldom the fastest, but it takes any shape and needs no workspace.
  const float one = 1;
  const float zero = 0;
  const auto convolve = [&] {
    CHECK(cudnnConvolutionForward(handle, &one, image_shape, d_image, weight_shape, d_weights,
                                  convolution, CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, nullptr, 0,
                                  &zero, out_shape, d_out));
  };
  const auto start = std::chrono::steady_clock::now();
  convolve();
  CHECK(cudaDeviceSynchronize());
  const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;

  std::vector<float> out(expected.size());
  CHECK(cudaMemcpy(out.data(), d_out, out_bytes, cudaMemcpyDeviceToHost));
  primer::expect(primer::all_equal(out, expected), "the convolution");
  primer::report_time("the first convolution", took.count());
  primer::report_time("each one after it", primer::time_ms(convolve));

  CHECK(cudaFree(d_image));
  CHECK(cudaFree(d_weights));
  CHECK(cudaFree(d_out));
  CHECK(cudnnDestroyConvolutionDescriptor(convolution));
  CHECK(cudnnDestroyFilterDescriptor(weight_shape));
  CHECK(cudnnDestroyTensorDescriptor(out_shape));
  CHECK(cudnnDestroyTensorDescriptor(image_shape));
  CHECK(cudnnDestroy(handle));
  return primer::verdict();
}
