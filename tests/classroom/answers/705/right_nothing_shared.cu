// No memory is shared, so nothing can race: a warp for each row, and a second launch for the
// widest.

static __global__ void each_row(const int* in, int columns, int* ranges) {
  const int* row = in + size_t{blockIdx.x} * columns;
  int high = row[0];
  int low = high;
  for (int i = threadIdx.x; i < columns; i += 32) {
    high = max(high, row[i]);
    low = min(low, row[i]);
  }
  for (int bit = 1; bit < 32; bit *= 2) {
    high = max(high, __shfl_xor_sync(0xffffffff, high, bit));
    low = min(low, __shfl_xor_sync(0xffffffff, low, bit));
  }
  if (threadIdx.x == 0) ranges[blockIdx.x] = high - low;
}

static __global__ void all_rows(const int* ranges, int rows, int* widest) {
  int best = 0;
  for (int i = 0; i < rows; ++i) best = max(best, ranges[i]);
  *widest = best;
}

void find_ranges(const int* in, int rows, int columns, int* ranges, int* widest) {
  each_row<<<rows, 32>>>(in, columns, ranges);
  all_rows<<<1, 1>>>(ranges, rows, widest);
}
