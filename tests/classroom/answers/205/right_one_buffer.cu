// The fields lie end to end in one buffer, off the sectors' edges, and one launch takes every step.

#include <vector>

#include "helper.h"

struct Puck {
  float position;
  float speed;
  float glide;
};

static __global__ void run(float* fields, size_t n, int steps) {
  for (size_t i = blockIdx.x * 64 + threadIdx.x; i < n; i += size_t{gridDim.x} * 64) {
    Puck puck{fields[i], fields[n + i], fields[2 * n + i]};
    for (int step = 0; step < steps; ++step) puck.position += puck.speed *= puck.glide;
    fields[i] = puck.position;
    fields[n + i] = puck.speed;
  }
}

void slide(Puck* pucks, size_t n, int steps) {
  std::vector<float> fields(3 * n);
  for (size_t i = 0; i < n; ++i) {
    fields[i] = pucks[i].position;
    fields[n + i] = pucks[i].speed;
    fields[2 * n + i] = pucks[i].glide;
  }
  float* d_fields = nullptr;
  CHECK(cudaMalloc(&d_fields, n * sizeof(Puck)));
  CHECK(cudaMemcpy(d_fields, fields.data(), n * sizeof(Puck), cudaMemcpyDefault));
  run<<<5, 64>>>(d_fields, n, steps);
  CHECK(cudaMemcpy(fields.data(), d_fields, n * sizeof(Puck), cudaMemcpyDefault));
  CHECK(cudaFree(d_fields));
  for (size_t i = 0; i < n; ++i) pucks[i] = {fields[i], fields[n + i], fields[2 * n + i]};
}
