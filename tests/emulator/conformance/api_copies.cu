// Copies and memsets: which directions each kind of memory takes, shapes, symbols, and who waits.
#include <cstdlib>
#include <numeric>
#include <vector>

#include "show.h"

__device__ int counters[4] = {1, 2, 3, 4};
__constant__ int table[4];
__managed__ int shared_total = 7;

__global__ void wait_for_host(volatile int* gate) {
  while (*gate == 0) {
  }
}
__global__ void add_table() { shared_total += table[0] + table[3] + counters[1]; }

void every_direction() {
  const char* const names[] = {"pageable", "pinned", "device", "managed"};
  char* memory[4] = {static_cast<char*>(std::calloc(64, 1))};
  cudaMallocHost(&memory[1], 64);
  cudaMalloc(&memory[2], 64);
  cudaMallocManaged(&memory[3], 64);
  std::printf("status by kind: HostToHost HostToDevice DeviceToHost DeviceToDevice Default\n");
  for (int from = 0; from < 4; ++from) {
    for (int to = 0; to < 4; ++to) {
      std::printf("%-8s to %-8s", names[from], names[to]);
      for (int kind = 0; kind < 5; ++kind) {
        std::printf(" %d", cudaMemcpy(memory[to], memory[from] + 32, 16, cudaMemcpyKind(kind)));
      }
      std::printf("   2D");
      for (int kind = 0; kind < 5; ++kind) {
        std::printf(" %d",
                    cudaMemcpy2D(memory[to], 8, memory[from] + 32, 8, 4, 2, cudaMemcpyKind(kind)));
      }
      std::printf("\n");
    }
    std::printf("memset of %s: %d\n", names[from], cudaMemset(memory[from], 0, 64));
  }
  SHOW(cudaMemcpy(memory[0], nullptr, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(memory[2], nullptr, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, memory[2], 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(memory[0], memory[2] + 60, 8, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(memory[1] + 60, memory[2], 8, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyKind(9)));
  SHOW(cudaMemset(memory[2], 0, 65));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemset(nullptr, 0, 4));
  SHOW(cudaMemcpyPeer(memory[2], 0, memory[2] + 32, 0, 16));
  SHOW(cudaMemcpyPeer(memory[2], 0, memory[2] + 32, 99, 16));
}

void shapes() {
  std::vector<unsigned char> host(5 * 4 * 3), back(host.size());
  std::iota(host.begin(), host.end(), 0);
  cudaPitchedPtr volume;
  SHOW(cudaMalloc3D(&volume, make_cudaExtent(5, 4, 3)));
  VALUE(volume.pitch);
  VALUE(volume.xsize);
  VALUE(volume.ysize);
  SHOW(cudaMemset3D(volume, 0x163, make_cudaExtent(5, 4, 3)));
  cudaMemcpy3DParms up = {};
  up.srcPtr = make_cudaPitchedPtr(host.data(), 5, 5, 4);
  up.srcPos = make_cudaPos(1, 1, 0);
  up.dstPtr = volume;
  up.dstPos = make_cudaPos(2, 0, 1);
  up.extent = make_cudaExtent(3, 2, 2);
  up.kind = cudaMemcpyHostToDevice;
  SHOW(cudaMemcpy3D(&up));
  SHOW(cudaMemset2D(volume.ptr, volume.pitch, 77, 2, 3));
  SHOW(cudaMemcpy2D(back.data(), 5, volume.ptr, volume.pitch, 5, 12, cudaMemcpyDeviceToHost));
  for (int value : back) std::printf("%d ", value);
  std::printf("\n");

  SHOW(cudaMemcpy2D(back.data(), 5, volume.ptr, volume.pitch, 5, 13, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy2D(back.data(), 2, volume.ptr, volume.pitch, 5, 1, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy2D(back.data(), 2, volume.ptr, volume.pitch, 5, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemset2D(volume.ptr, 2, 0, 5, 2));
  SHOW(cudaMemset2D(volume.ptr, 2, 0, 5, 1));
  up.extent = make_cudaExtent(6, 2, 2);
  SHOW(cudaMemcpy3D(&up));
  up.extent = make_cudaExtent(3, 5, 2);
  SHOW(cudaMemcpy3D(&up));
  up.extent = make_cudaExtent(3, 2, 3);
  SHOW(cudaMemcpy3D(&up));
  SHOW(cudaMemcpy3D(nullptr));
}

void symbols() {
  int host[4] = {10, 20, 30, 40};
  void* address = nullptr;
  size_t size = 0;
  SHOW(cudaMemcpyToSymbol(table, host, sizeof host));
  SHOW(cudaMemcpyToSymbol(table, host, 4, 12));
  SHOW(cudaMemcpyToSymbol(table, host, 8, 12));
  SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDefault));
  SHOW(cudaMemcpyToSymbol("table", host, 4));
  SHOW(cudaMemcpyFromSymbol(host, counters, 4, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyFromSymbol(host, counters, 8, 8));
  VALUE(host[1]);
  SHOW(cudaGetSymbolSize(&size, counters));
  VALUE(size);
  SHOW(cudaGetSymbolAddress(&address, counters));
  SHOW(cudaMemset(address, 0, 4));
  SHOW(cudaFree(address));
  SHOW(cudaGetSymbolAddress(&address, host));
  VALUE(shared_total);
  add_table<<<1, 1>>>();
  SHOW(cudaMemcpyFromSymbol(host, shared_total, 4));
  VALUE(host[0]);
  SHOW(cudaGetSymbolAddress(&address, shared_total));
  VALUE(address == &shared_total);
}

void who_waits() {
  int *gate, *device, value = 5;
  cudaMallocHost(&gate, sizeof(int));
  cudaMalloc(&device, 2 * sizeof(int));
  *gate = 1;
  wait_for_host<<<1, 1>>>(gate);
  cudaMemset(device, 0, sizeof(int));
  cudaMemcpy(device + 1, device, sizeof(int), cudaMemcpyDeviceToDevice);
  cudaDeviceSynchronize();
  *gate = 0;
  wait_for_host<<<1, 1>>>(gate);
  // None of these waits for the kernel, and the pageable source is read at once.
  SHOW(cudaMemset(device, 0, sizeof(int)));
  SHOW(cudaMemcpyAsync(device, &value, sizeof value, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device + 1, device, sizeof(int), cudaMemcpyDeviceToDevice));
  value = 6;
  SHOW(cudaStreamQuery(nullptr));
  *static_cast<volatile int*>(gate) = 1;
  SHOW(cudaMemcpyAsync(&value, device + 1, sizeof value, cudaMemcpyDeviceToHost));
  VALUE(value);
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  every_direction();
  shapes();
  symbols();
  who_waits();
}
