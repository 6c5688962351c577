// A transpose with a race, a strided store and a bank conflict.
__global__ void transpose(const float* in, float* out) {
  __shared__ float tile[32][32];
  const unsigned x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[y * 32 + x];
  out[2 * (y * 32 + x)] = tile[x][y];
}

// Text that a page must not obey: </td></table><script>document.title = "é汉"</script> &amp;
int main() {
  float* in = nullptr;
  float* out = nullptr;
  cudaMalloc(&in, 4096);
  cudaMalloc(&out, 8192);
  cudaMemset(in, 0, 4096);
  transpose<<<1, dim3(32, 32)>>>(in, out);
  cudaFree(in);
  cudaFree(out);
}
