// One dimension of threads, each of which works out its row by dividing.

#include <cstdint>

static __global__ void convert(const uchar3* in, uint8_t* out, int width, int pixels) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= pixels) return;
  const uchar3 pixel = in[i];
  out[pixels - (i / width + 1) * width + i % width] =
      (77 * pixel.x + 150 * pixel.y + 29 * pixel.z) >> 8;
}

void greyscale(const uint8_t* colour, uint8_t* grey, size_t width, size_t height) {
  const int pixels = static_cast<int>(width * height);
  convert<<<pixels / 100 + 1, 100>>>(reinterpret_cast<const uchar3*>(colour), grey,
                                     static_cast<int>(width), pixels);
}
