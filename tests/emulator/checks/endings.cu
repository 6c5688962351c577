// The ways in which a program can end without an error finding.
#include <sys/mman.h>

#include <string>

__global__ void give_up(bool now) {
  if (now) __trap();
}

int main(int /*argc*/, char** argv) {
  const std::string ending = argv[1];
  int* cell = nullptr;
  cudaMalloc(&cell, sizeof(int));
  give_up<<<1, ending == "collect" ? 2000 : 1>>>(ending == "trap");
  if (cudaGetLastError() != cudaSuccess || ending == "fail") return 1;

  void* arguments[] = {&cell};
  if (ending == "compare" && cudaLaunchKernel(give_up, 1, 2000, arguments) == cudaSuccess) return 1;

  int host = 0;
  if (ending == "download") cudaMemcpy(&host, cell, sizeof host, cudaMemcpyDeviceToHost);
  cudaFree(cell);
  if (ending != "crash") return 0;
  return *static_cast<volatile int*>(
      mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}
