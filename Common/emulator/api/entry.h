// What every entry point goes through: the lock, and the turning of exceptions into status codes.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "device/error.h"
#include "device/object.h"

// CUDA 13 gave some functions of graphs one more parameter, under their old names.
#if CUDART_VERSION >= 13000
#define SINCE_CUDA_13(parameter) parameter,
#else
#define SINCE_CUDA_13(parameter)
#endif

namespace cuemu::api {

// This layer is only the C face of that one.
using namespace device;

// Refers to a lambda. A std::function for each of several hundred would be slow to compile.
class Body {
 public:
  template <class Lambda>
  Body(const Lambda& lambda)
      : lambda_(&lambda), call_([](const void* self) { (*static_cast<const Lambda*>(self))(); }) {}

  void operator()() const { call_(lambda_); }

 private:
  const void* lambda_;
  void (*call_)(const void*);
};

cudaError_t runtime(Body body, const char* function = __builtin_FUNCTION());
CUresult driver(Body body, const char* function = __builtin_FUNCTION());
CUresult driver_before_init(Body body, const char* function = __builtin_FUNCTION());

template <class T>
T& required(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

template <class T, class Value>
void put(T* result, const Value& value) {
  required(result) = static_cast<T>(value);
}

template <class T, class Value>
void put_if_wanted(T* result, const Value& value) {
  if (result) put(result, value);
}

template <class Handle>
void put_handle(Handle* result, const Object& object) {
  put(result, object.handle<Handle>());
}

// Cuts the text short if it must.
void put_text(char* buffer, int size, std::string_view text);

template <class T>
std::span<T> list_of(T* items, size_t count) {
  require(items != nullptr || count == 0);
  return {items, count};
}

inline uint64_t address_of(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }
inline void* pointer_to(uint64_t address) { return reinterpret_cast<void*>(address); }

}  // namespace cuemu::api
