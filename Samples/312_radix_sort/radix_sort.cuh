// Sorts unsigned 32-bit keys into ascending order, by Adinets and Merrill's Onesweep radix sort.
// `in` and `out` are on the device. They may be the same, but must not overlap otherwise.
// Any size and alignment. It needs a little more scratch memory than the keys take. That comes from
// a stream-ordered pool that keeps it, or from the caller.
// Runs on `stream`, and does not wait. Compute capability 7.0 or later: CUDA 12 needs an -arch.
// From CUDA Primer, MIT licence.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cuda/atomic>
#include <map>
#include <mutex>

#include "digit_starts.cuh"
#include "ranking.cuh"

namespace primer {
namespace radix_sort_detail {

// A tile has a status for each digit: one word, 16 * count + flag. Each pass has flags of its own,
// larger than those before, so the statuses need clearing only once.
using Statuses = Count[kDigits];
using AtomicStatus = cuda::atomic_ref<Count, cuda::thread_scope_device>;

// The count of this tile alone, and the count of this tile and all before it.
__device__ inline unsigned aggregate_flag(unsigned pass) { return 2 * pass + 1; }
__device__ inline unsigned prefix_flag(unsigned pass) { return 2 * pass + 2; }

// Decoupled look-back, by 256 threads at once. Thread d counts digit d in the earlier tiles.
__device__ inline Count look_back(Statuses* statuses, unsigned index, unsigned pass) {
  Count before = 0;
  while (index > 0) {
    const AtomicStatus theirs(statuses[--index][threadIdx.x]);
    Count status = 0;
    do {
      status = theirs.load(cuda::memory_order_relaxed);
    } while (status % 16 < aggregate_flag(pass));
    before += status / 16;
    if (status % 16 == prefix_flag(pass)) break;
  }
  return before;
}

// The scratch memory holds this, then the tiles' statuses, then a second array of keys.
struct Bookkeeping {
  Starts starts;
  unsigned next_tile[kPasses];
};

template <unsigned kRounds>
__global__ void __launch_bounds__(kThreads, kRounds > 32 ? 2 : 4)
    sweep(const unsigned* in, size_t n, unsigned pass, Bookkeeping* books, Statuses* statuses,
          unsigned* out) {
  __shared__ Counters counters;
  extern __shared__ unsigned sorted[];
  // Tiles are handed out as blocks start, so a block only waits for one that is already running.
  __shared__ unsigned index;
  if (threadIdx.x == 0) index = atomicAdd(&books->next_tile[pass], 1);
  __syncthreads();
  const Tile<kRounds> tile = load_tile<kRounds>(in, n, index);
  const unsigned count = count_digits(tile, pass, counters);

  // The counts go out first, so that they have arrived when the other blocks have sorted their
  // tiles.
  const AtomicStatus mine(statuses[index][threadIdx.x]);
  mine.store(16 * count + aggregate_flag(pass), cuda::memory_order_relaxed);
  const unsigned start = sort_tile(tile, pass, counters, count, sorted);
  const Count digit_start = books->starts.of[pass][threadIdx.x];
  const Count before = look_back(statuses, index, pass);
  mine.store(16 * (before + count) + prefix_flag(pass), cuda::memory_order_relaxed);
  store_tile(tile, pass, sorted, digit_start + before - start, out);
}

// Large tiles store longer runs of keys. Small ones fill the GPU when there are few keys.
constexpr unsigned kSmallRounds = 16;
constexpr unsigned kLargeRounds = 64;
constexpr size_t kManyKeysPerSm = 11'000;
constexpr size_t kMostKeys = size_t{1} << 40;  // no 32-bit bin or grid overflows below this

// Keys that fit in one tile take one launch, and stay in the block between the passes.
static __global__ void sort_one_tile(const unsigned* in, size_t n, unsigned* out) {
  __shared__ Counters counters;
  __shared__ unsigned sorted[padded(Tile<kSmallRounds>::kSize)];
  Tile<kSmallRounds> tile = load_tile<kSmallRounds>(in, n, 0);
  const unsigned first = threadIdx.x / 32 * 32 * kSmallRounds + threadIdx.x % 32;
  for (unsigned pass = 0; pass < kPasses; ++pass) {
    sort_tile(tile, pass, counters, count_digits(tile, pass, counters), sorted);
    __syncthreads();
#pragma unroll
    for (unsigned round = 0; round < kSmallRounds; ++round) {
      tile.keys[round] = sorted[padded(first + round * 32)];
    }
  }
  for (unsigned i = threadIdx.x; i < n; i += kThreads) out[i] = sorted[padded(i)];
}

// A multiple of 256 bytes, so that the keys which follow are aligned as well as the scratch is.
inline size_t bytes_to_clear(size_t n, unsigned rounds) {
  return tiles_in(sizeof(Bookkeeping), 256) * 256 +
         tiles_in(n, rounds * kThreads) * sizeof(Statuses);
}

template <unsigned kRounds>
cudaError_t onesweep(const unsigned* in, size_t n, unsigned* out, void* scratch,
                     cudaStream_t stream) {
  auto* books = static_cast<Bookkeeping*>(scratch);
  auto* statuses = reinterpret_cast<Statuses*>(static_cast<char*>(scratch) + bytes_to_clear(0, 1));
  const auto tiles = static_cast<unsigned>(tiles_in(n, Tile<kRounds>::kSize));
  auto* spare = reinterpret_cast<unsigned*>(statuses + tiles);
  constexpr unsigned kShared = padded(Tile<kRounds>::kSize) * sizeof(unsigned);

  cudaError_t status =
      cudaFuncSetAttribute(sweep<kRounds>, cudaFuncAttributeMaxDynamicSharedMemorySize, kShared);
  if (status == cudaSuccess)
    status = cudaMemsetAsync(scratch, 0, bytes_to_clear(n, kRounds), stream);
  const auto launch = [&](auto kernel, unsigned blocks, size_t shared, auto... arguments) {
    const cudaLaunchConfig_t config{blocks, kThreads, shared, stream, nullptr, 0};
    if (status == cudaSuccess) status = cudaLaunchKernelEx(&config, kernel, arguments...);
  };
  launch(count_all_digits<16>, std::min(tiles, 2048u), 0, in, n, &books->starts);
  launch(counts_to_starts, kPasses, 0, &books->starts);
  for (unsigned pass = 0; pass < kPasses; ++pass) {
    unsigned* to = pass % 2 == 0 ? spare : out;
    launch(sweep<kRounds>, tiles, kShared, in, n, pass, books, statuses, to);
    in = to;
  }
  return status;
}

// CUDA's default pool gives its memory back whenever the host waits, and getting it again is slow.
// So each device has a pool here that keeps what it was given.
inline cudaError_t allocate(void** memory, size_t bytes, cudaStream_t stream) {
  static std::mutex mutex;
  static std::map<int, cudaMemPool_t> pools;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  cudaError_t status = cudaGetDevice(&properties.location.id);
  if (status != cudaSuccess) return status;
  const std::lock_guard<std::mutex> lock(mutex);
  cudaMemPool_t& pool = pools[properties.location.id];
  if (!pool) {
    uint64_t kept = UINT64_MAX;
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;  // a graph may be in capture
    cudaThreadExchangeStreamCaptureMode(&mode);
    status = cudaMemPoolCreate(&pool, &properties);
    if (pool) status = cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept);
    cudaThreadExchangeStreamCaptureMode(&mode);
  }
  return status != cudaSuccess ? status : cudaMallocFromPoolAsync(memory, bytes, pool, stream);
}

}  // namespace radix_sort_detail

inline size_t radix_sort_scratch_bytes(size_t n) {
  using namespace radix_sort_detail;
  return n == 0 ? 0 : bytes_to_clear(n, kSmallRounds) + n * sizeof(uint32_t);
}

// With the caller's scratch memory: radix_sort_scratch_bytes(n) or more, aligned to 8.
inline cudaError_t radix_sort(const uint32_t* in, size_t n, uint32_t* out, void* scratch,
                              size_t scratch_bytes, cudaStream_t stream = nullptr) {
  using namespace radix_sort_detail;
  if (n == 0) return cudaSuccess;
  if (!in || !out || n > kMostKeys) return cudaErrorInvalidValue;
  const auto from = reinterpret_cast<uintptr_t>(in);
  const auto to = reinterpret_cast<uintptr_t>(out);
  const uintptr_t apart = from < to ? to - from : from - to;
  if (apart != 0 && apart < n * sizeof(uint32_t)) return cudaErrorInvalidValue;
  if (!scratch || scratch_bytes < radix_sort_scratch_bytes(n)) return cudaErrorInvalidValue;
  if (reinterpret_cast<uintptr_t>(scratch) % alignof(Count) != 0) return cudaErrorInvalidValue;
  if (n <= Tile<kSmallRounds>::kSize) {
    const cudaLaunchConfig_t launch{1, kThreads, 0, stream, nullptr, 0};
    return cudaLaunchKernelEx(&launch, sort_one_tile, in, n, out);
  }

  int device = 0;
  int sms = 0;
  int most_shared = 0;
  cudaError_t status = cudaGetDevice(&device);
  if (status != cudaSuccess) return status;
  status = cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device);
  if (status != cudaSuccess) return status;
  status = cudaDeviceGetAttribute(&most_shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  if (status != cudaSuccess) return status;
  // A block with a large tile needs 77 KB, and it pays only if an SM holds two.
  const bool large = n >= kManyKeysPerSm * sms && most_shared >= 160 * 1024;
  return (large ? onesweep<kLargeRounds> : onesweep<kSmallRounds>)(in, n, out, scratch, stream);
}

inline cudaError_t radix_sort(const uint32_t* in, size_t n, uint32_t* out,
                              cudaStream_t stream = nullptr) {
  if (n == 0) return cudaSuccess;
  if (n > radix_sort_detail::kMostKeys) return cudaErrorInvalidValue;
  const size_t bytes = radix_sort_scratch_bytes(n);
  void* scratch = nullptr;
  cudaError_t status = radix_sort_detail::allocate(&scratch, bytes, stream);
  if (status != cudaSuccess) return status;
  status = radix_sort(in, n, out, scratch, bytes, stream);
  const cudaError_t freed = cudaFreeAsync(scratch, stream);
  return status != cudaSuccess ? status : freed;
}

}  // namespace primer
