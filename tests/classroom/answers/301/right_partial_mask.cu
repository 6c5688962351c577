// Spare lanes stay out. The mask says so, and what is read from them is never added.

static __global__ void add_up(const int* in, int* sums, unsigned columns) {
  const unsigned lane = threadIdx.x;
  const unsigned mask = __ballot_sync(0xffffffff, lane < columns);
  if (lane >= columns) return;
  int sum = in[blockIdx.x * columns + lane];
  for (unsigned step = 1; step < columns; step *= 2) {
    const int other = __shfl_down_sync(mask, sum, step);
    if (lane + step < columns) sum += other;
  }
  if (lane == 0) sums[blockIdx.x] = sum;
}

void row_sums(const int* in, int* sums, size_t rows, unsigned columns) {
  add_up<<<static_cast<unsigned>(rows), 32>>>(in, sums, columns);
}
