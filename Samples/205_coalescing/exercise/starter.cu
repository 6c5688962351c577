// Exercise 205: the same answer, with coalesced loads and stores. README.md has the task.
//
// Check: make check EXERCISE=205

#include <vector>

#include "helper.h"

// The check has this struct too: leave it as it is.
struct Puck {
  float position;
  float speed;
  float glide;
};

// TODO: each load and store here has a stride of 12 bytes.
__global__ void advance(Puck* pucks, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  pucks[i].speed *= pucks[i].glide;
  pucks[i].position += pucks[i].speed;
}

// `pucks` points to host memory.
void slide(Puck* pucks, size_t n, int steps) {
  const size_t bytes = n * sizeof(Puck);
  Puck* d_pucks = nullptr;
  CHECK(cudaMalloc(&d_pucks, bytes));
  CHECK(cudaMemcpy(d_pucks, pucks, bytes, cudaMemcpyHostToDevice));

  const unsigned threads = 256;
  const auto blocks = static_cast<unsigned>((n + threads - 1) / threads);
  for (int step = 0; step < steps; ++step) {
    advance<<<blocks, threads>>>(d_pucks, n);
    CHECK(cudaGetLastError());
  }

  CHECK(cudaMemcpy(pucks, d_pucks, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_pucks));
}
