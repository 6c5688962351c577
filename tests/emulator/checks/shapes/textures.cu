// Textures and surfaces are checked as the memory behind them is.
#include "shapes.h"

// 8 x 8 floats, with a texture and a surface.
struct Image {
  explicit Image(size_t rows_to_fill = 8) {
    const float zeros[64] = {};
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMallocArray(&array, &format, 8, 8, cudaArraySurfaceLoadStore);
    cudaMemcpy2DToArray(array, 0, 0, zeros, 32, 32, rows_to_fill, cudaMemcpyHostToDevice);
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    cudaTextureDesc sampling = {};
    sampling.filterMode = cudaFilterModeLinear;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    cudaCreateSurfaceObject(&surface, &resource);
  }
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;
  ~Image() {
    cudaDestroyTextureObject(texture);
    cudaDestroySurfaceObject(surface);
    cudaFreeArray(array);
  }

  cudaArray_t array = nullptr;
  cudaTextureObject_t texture = 0;
  cudaSurfaceObject_t surface = 0;
};

__global__ void blur(cudaTextureObject_t from, cudaSurfaceObject_t to) {
  const auto x = static_cast<int>(threadIdx.x);
  const auto y = static_cast<int>(threadIdx.y);
  const float2 at = {static_cast<float>(x), static_cast<float>(y)};
  const auto mean = tex2D<float>(from, at.x, at.y);  // <- in_place row_missing no_texture freed
  surf2Dwrite(mean + 1, to, 4 * x, y);               // <- in_place past_surface
}
SHAPE(in_place, "race") {
  const Image from, to;
  blur<<<1, dim3(8, 8)>>>(from.texture, kBug ? from.surface : to.surface);
}
SHAPE(row_missing, "uninitialized") {
  const Image from(kBug ? 7 : 8), to;
  blur<<<1, dim3(8, 8)>>>(from.texture, to.surface);
}
SHAPE(no_texture, "out-of-bounds") {
  const Image from, to;
  blur<<<1, dim3(8, 8)>>>(kBug ? 0 : from.texture, to.surface);
  cudaDeviceSynchronize();
}
SHAPE(past_surface, "out-of-bounds") {
  const Image from, to;
  blur<<<1, dim3(kBug ? 9 : 8, 8)>>>(from.texture, to.surface);
  cudaDeviceSynchronize();
}
SHAPE(freed, "use-after-free") {
  const Image from, to;
  if (kBug) cudaFreeArray(from.array);
  blur<<<1, dim3(8, 8)>>>(from.texture, to.surface);
  cudaDeviceSynchronize();
}
SHAPE(copy_past_array, "bad-copy") {
  const Image image;
  float out[72];
  constexpr size_t kRows = kBug ? 9 : 8;
  constexpr cudaMemcpyKind kDown = cudaMemcpyDeviceToHost;
  cudaMemcpy2DFromArray(out, 32, image.array, 0, 0, 32, kRows, kDown);  // <- copy_past_array
}
