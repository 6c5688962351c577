// Streams, events and host functions: their options, and what waits for what.
#include <atomic>
#include <chrono>
#include <thread>

#include "show.h"

__global__ void wait_for_host(volatile int* gate) {
  while (*gate == 0) {
  }
}
__global__ void say(int n) { printf("kernel %d\n", n); }

volatile int* gate;

void hold(cudaStream_t stream) {
  *gate = 0;
  wait_for_host<<<1, 1, 0, stream>>>(gate);
}
void release() {
  *gate = 1;
  cudaDeviceSynchronize();
}

void options() {
  cudaStream_t stream;
  cudaEvent_t event;
  unsigned flags = 9;
  int priority = 9;
  unsigned long long first = 0, second = 0;
  SHOW(cudaStreamCreateWithFlags(&stream, 2));
  SHOW(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
  cudaStreamGetFlags(stream, &flags);
  cudaStreamGetPriority(stream, &priority);
  VALUE(flags);
  VALUE(priority);
  SHOW(cudaStreamGetFlags(nullptr, &flags));
  VALUE(flags);
  cudaStreamGetId(nullptr, &first);
  cudaStreamGetId(cudaStreamLegacy, &second);
  VALUE(first == second);
  cudaStreamGetId(cudaStreamPerThread, &second);
  VALUE(first == second);
  cudaStreamAttrValue attribute = {};
  SHOW(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &attribute));
  SHOW(cudaStreamGetAttribute(stream, cudaStreamAttributePriority, &attribute));
  VALUE(attribute.priority);
  SHOW(cudaStreamDestroy(nullptr));
  SHOW(cudaStreamDestroy(cudaStreamPerThread));
  SHOW(cudaEventCreateWithFlags(&event, 0x100));
  SHOW(cudaEventCreateWithFlags(&event, cudaEventInterprocess));
  SHOW(cudaEventCreateWithFlags(&event, cudaEventBlockingSync));
  SHOW(cudaEventSynchronize(event));
  SHOW(cudaStreamWaitEvent(stream, event));
  SHOW(cudaStreamWaitEvent(stream, event, 8));
  SHOW(cudaStreamWaitEvent(stream, nullptr));
  SHOW(cudaEventRecord(nullptr));
  SHOW(cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal));
  SHOW(cudaEventDestroy(nullptr));
  SHOW(cudaLaunchHostFunc(stream, nullptr, nullptr));
  cudaGetLastError();
}

void default_streams() {
  cudaStream_t blocking, free_running;
  cudaStreamCreate(&blocking);
  cudaStreamCreateWithFlags(&free_running, cudaStreamNonBlocking);
  for (cudaStream_t held : {blocking, free_running, cudaStreamLegacy, cudaStreamPerThread}) {
    hold(held);
    for (cudaStream_t asked : {blocking, free_running, cudaStreamLegacy, cudaStreamPerThread}) {
      std::printf("%d ", cudaStreamQuery(asked));
    }
    std::printf("\n");
    release();
  }
}

void waiting_for_an_idle_stream() {
  cudaStream_t blocking;
  cudaStreamCreate(&blocking);
  hold(cudaStreamLegacy);
  std::thread opener([] {
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    *gate = 1;
  });
  SHOW(cudaStreamSynchronize(blocking));
  VALUE(*gate);
  opener.join();
  release();
}

void events() {
  cudaStream_t held, follower;
  cudaEvent_t start, stop;
  float ms = -1;
  cudaStreamCreate(&held);
  cudaStreamCreate(&follower);
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start, held);
  hold(held);
  cudaEventRecord(stop, held);
  SHOW(cudaEventElapsedTime(&ms, start, stop));
  SHOW(cudaGetLastError());
  // The wait is for the record before it, whatever becomes of the event and its stream.
  cudaStreamWaitEvent(follower, stop);
  SHOW(cudaEventDestroy(stop));
  SHOW(cudaStreamDestroy(held));
  SHOW(cudaStreamQuery(follower));
  cudaEventCreate(&stop);
  cudaEventRecord(stop, follower);
  release();
  SHOW(cudaEventElapsedTime(&ms, start, stop));
  VALUE(ms > 0);
  SHOW(cudaEventElapsedTime(&ms, stop, start));
  VALUE(ms < 0);
}

std::atomic<bool> may_return;

void host_functions() {
  cudaStream_t stream, other;
  cudaStreamCreate(&stream);
  cudaStreamCreate(&other);
  say<<<1, 1, 0, stream>>>(1);
  cudaStreamSynchronize(stream);
  const cudaHostFn_t linger = [](void*) {
    while (!may_return) std::this_thread::yield();
    void* p = nullptr;
    SHOW(cudaMalloc(&p, 4));
  };
  const cudaStreamCallback_t report = [](cudaStream_t in, cudaError_t status, void* expected) {
    std::printf("callback: status %d, its own stream %d\n", status, in == expected);
  };
  cudaLaunchHostFunc(stream, linger, nullptr);
  say<<<1, 1, 0, other>>>(2);
  SHOW(cudaStreamSynchronize(other));
  SHOW(cudaStreamQuery(stream));
  SHOW(cudaStreamAddCallback(stream, report, stream, 1));
  SHOW(cudaStreamAddCallback(stream, report, stream, 0));
  may_return = true;
  SHOW(cudaStreamSynchronize(stream));
}

void errors_belong_to_threads() {
  cudaGetLastError();
  std::thread([] {
    SHOW(cudaSetDevice(99));
    SHOW(cudaPeekAtLastError());
  }).join();
  SHOW(cudaPeekAtLastError());
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  cudaMallocHost(const_cast<int**>(&gate), sizeof(int));
  hold(nullptr);
  release();
  options();
  default_streams();
  waiting_for_an_idle_stream();
  events();
  host_functions();
  errors_belong_to_threads();
}
