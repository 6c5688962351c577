// Exercise 106: turn a colour image grey, and the right way up. README.md has the task.
//
// Check: make check EXERCISE=106

#include <cstdint>

#include "helper.h"

__global__ void to_grey(const uint8_t* colour, uint8_t* grey, size_t width, size_t height) {
  // TODO: find this thread's pixel in each image, and compute its grey level.
}

// Both pointers are to device memory.
void greyscale(const uint8_t* colour, uint8_t* grey, size_t width, size_t height) {
  const dim3 block(32, 8);
  const dim3 grid(1, 1);  // TODO: enough blocks to cover the image
  to_grey<<<grid, block>>>(colour, grey, width, height);
  CHECK(cudaGetLastError());
}
