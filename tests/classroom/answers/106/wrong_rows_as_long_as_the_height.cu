// Expect: width 128, height 32: grey: row 1, column 0

#include <cstdint>

#include "helper.h"

__global__ void to_grey(const uint8_t* colour, uint8_t* grey, size_t width, size_t height) {
  const size_t x = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const size_t y = size_t{blockIdx.y} * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  const uint8_t* rgb = colour + 3 * ((height - 1 - y) * width + x);
  grey[y * height + x] = static_cast<uint8_t>((77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2]) / 256);
}

void greyscale(const uint8_t* colour, uint8_t* grey, size_t width, size_t height) {
  const dim3 block(32, 8);
  const auto across = static_cast<unsigned>((width + block.x - 1) / block.x);
  const auto down = static_cast<unsigned>((height + block.y - 1) / block.y);
  to_grey<<<dim3(across, down), block>>>(colour, grey, width, height);
  CHECK(cudaGetLastError());
}
