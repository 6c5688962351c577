// Expect: loads are not coalesced

#include <vector>

#include "helper.h"

struct Puck {
  float position;
  float speed;
  float glide;
};

__global__ void advance(Puck* pucks, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Puck puck = pucks[i];
  puck.speed *= puck.glide;
  puck.position += puck.speed;
  pucks[i] = puck;
}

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
