// An array on the device that is filled from a vector and read back into one.
#pragma once

#include <cstdio>
#include <vector>

#include "digest.h"

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(size_t count) : DeviceArray(std::vector<T>(count)) {}
  explicit DeviceArray(const std::vector<T>& values) : count_(values.size()) {
    cudaMalloc(&data_, count_ * sizeof(T));
    cudaMemcpy(data_, values.data(), count_ * sizeof(T), cudaMemcpyHostToDevice);
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  T* data() const { return data_; }

  std::vector<T> read() const {
    std::vector<T> values(count_);
    cudaMemcpy(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost);
    const cudaError_t status = cudaGetLastError();
    if (status != cudaSuccess) std::printf("%s\n", cudaGetErrorName(status));
    return values;
  }

 private:
  T* data_ = nullptr;
  size_t count_;
};

// Runs a kernel that fills one number for each thread, and prints a few of them and a digest of
// all.
inline void show_each_thread(const char* title, void (*kernel)(int*), unsigned blocks,
                             unsigned threads) {
  const DeviceArray<int> out(size_t{blocks} * threads);
  kernel<<<blocks, threads>>>(out.data());
  const std::vector<int> values = out.read();
  std::printf("%-28s %08x: %d %d %d ... %d\n", title, digest(values), values[0], values[1],
              values[2], values.back());
}
