// The contracts of compact.cuh, merge.cuh and radix_sort.cuh. With --large, also sizes that fill a
// GPU, and, where 37 GB are free, sizes past 2^32.

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include "../array.cuh"
#include "compact.cuh"
#include "helper.h"
#include "merge.cuh"
#include "radix_sort.cuh"

namespace {

// Its tag tells equal keys apart. The initialiser gives it a constructor, as many users' types
// have.
template <size_t kTags>
struct Record {
  uint32_t key = 0;
  uint32_t tags[kTags];
  bool operator==(const Record& other) const {
    return key == other.key && std::equal(tags, tags + kTags, other.tags);
  }
};
using Small = Record<2>;
using Widest = Record<31>;

// A user's own functions, which argument-dependent lookup must not mix up with the headers'.
template <class T>
bool overlap(const T*, size_t, const T*, size_t);
template <class T, class Size, class Less>
__device__ Size co_rank(Size, const T*, Size, const T*, Size, Less);
template <class T, class Less>
__device__ void merge_tile(const T*, unsigned, const T*, unsigned, Less, T*);
template <class T, class Keep>
cudaError_t compact(const T*, size_t, Keep, T*, size_t*, void*, size_t, cudaStream_t);

template <class T>
__host__ __device__ uint32_t key_of(const T& element) {
  if constexpr (std::is_class_v<T>)
    return element.key;
  else
    return element;
}

struct AtLeast {
  uint32_t least;
  template <class T>
  __host__ __device__ bool operator()(const T& element) const {
    return key_of(element) >= least;
  }
};

struct Descending {
  template <class T>
  __host__ __device__ bool operator()(const T& x, const T& y) const {
    return key_of(x) > key_of(y);
  }
};

// Keys from `low` to `high`, which differ from call to call.
template <class T>
std::vector<T> elements(size_t n, uint32_t low, uint32_t high) {
  static uint64_t seed = 0;
  const auto keys = primer::random_integers<uint32_t>(n, ++seed, low, high);
  std::vector<T> values(n);
  for (size_t i = 0; i < n; ++i) {
    if constexpr (std::is_class_v<T>) {
      values[i].key = keys[i];
      std::fill(std::begin(values[i].tags), std::end(values[i].tags), primer::random_bits(seed, i));
    } else {
      values[i] = keys[i];
    }
  }
  return values;
}

// How a function is called: with the caller's dirty scratch or its own, and directly or in a graph.
enum class Way { kPlain, kScratch, kGraph };

cudaStream_t stream = nullptr;  // one that does not wait for the default stream

template <class T>
struct Buffer : Array<T> {
  size_t size;

  Buffer(size_t n, size_t offset) : Array<T>(n, offset), size(n) {
    if (n > 0) CHECK(cudaMemsetAsync(this->data(), 0xa5, n * sizeof(T), stream));
  }
  Buffer(const std::vector<T>& values, size_t offset)
      : Array<T>(values.size(), offset), size(values.size()) {
    copy(this->data(), values.data());
  }
  std::vector<T> read() const {
    std::vector<T> values(size);
    copy(values.data(), this->data());
    return values;
  }
  void copy(T* to, const T* from) const {
    if (size > 0) CHECK(cudaMemcpyAsync(to, from, size * sizeof(T), cudaMemcpyDefault, stream));
    CHECK(cudaStreamSynchronize(stream));
  }
};

template <class Call>
void run(Way way, Call call) {
  if (way != Way::kGraph) return CHECK(call());
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK(call());
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&ready, graph));
  for (int replay = 0; replay < 2; ++replay) CHECK(cudaGraphLaunch(ready, stream));
  CHECK(cudaStreamSynchronize(stream));
  CHECK(cudaGraphExecDestroy(ready));
  CHECK(cudaGraphDestroy(graph));
}

template <class T>
void try_compact(const std::vector<T>& values, AtLeast keep, size_t offset = 1,
                 Way way = Way::kPlain) {
  const size_t n = values.size();
  std::vector<T> expected;
  std::copy_if(values.begin(), values.end(), std::back_inserter(expected), keep);
  const Buffer<T> in(values, offset);
  const Buffer<T> out(expected.size(), 4 - offset);
  const Buffer<size_t> count(1, 0);
  const Buffer<char> scratch(primer::compact_scratch_bytes<T>(n), 8);
  run(way, [&] {
    if (way != Way::kScratch)
      return primer::compact(in.data(), n, keep, out.data(), count.data(), stream);
    return primer::compact(in.data(), n, keep, out.data(), count.data(), scratch.data(),
                           scratch.size, stream);
  });
  primer::expect(count.read()[0] == expected.size() && out.read() == expected,
                 primer::format("compact: %zu elements of %zu bytes", n, sizeof(T)));
}

template <class T>
void try_merge(std::vector<T> a, std::vector<T> b, size_t offset = 1, Way way = Way::kPlain) {
  std::sort(a.begin(), a.end(), Descending{});
  std::sort(b.begin(), b.end(), Descending{});
  std::vector<T> expected(a.size() + b.size());
  std::merge(a.begin(), a.end(), b.begin(), b.end(), expected.begin(), Descending{});
  const Buffer<T> d_a(a, offset);
  const Buffer<T> d_b(b, 3 - offset);
  const Buffer<T> out(expected.size(), offset);
  run(way, [&] {
    return primer::merge(d_a.data(), a.size(), d_b.data(), b.size(), Descending{}, out.data(),
                         stream);
  });
  primer::expect(out.read() == expected, primer::format("merge: %zu and %zu elements of %zu bytes",
                                                        a.size(), b.size(), sizeof(T)));
}

template <class Sort>
void try_sort_by(Sort sort, std::vector<uint32_t> keys, size_t offset, Way way, bool in_place) {
  const Buffer<uint32_t> in(keys, offset);
  const Buffer<uint32_t> apart(keys.size(), 3 - offset);
  const Buffer<uint32_t>& out = in_place ? in : apart;
  const Buffer<char> scratch(primer::radix_sort_scratch_bytes(keys.size()), 8);
  run(way, [&] { return sort(in.data(), keys.size(), out.data(), scratch); });
  primer::expect(in_place || in.read() == keys, "radix_sort changed its input");
  std::sort(keys.begin(), keys.end());
  primer::expect(out.read() == keys, primer::format("radix_sort: %zu keys", keys.size()));
}

void try_sort(const std::vector<uint32_t>& keys, size_t offset = 1, Way way = Way::kPlain,
              bool in_place = false) {
  const auto sort = [=](const uint32_t* in, size_t n, uint32_t* out, const Buffer<char>& scratch) {
    if (way != Way::kScratch) return primer::radix_sort(in, n, out, stream);
    return primer::radix_sort(in, n, out, scratch.data(), scratch.size, stream);
  };
  try_sort_by(sort, keys, offset, way, in_place);
}

// radix_sort takes large tiles only for more keys than the emulator has time for.
void try_large_tiles(size_t size) {
  using namespace primer::radix_sort_detail;
  const auto sort = [](const uint32_t* in, size_t n, uint32_t* out, const Buffer<char>& scratch) {
    return onesweep<kLargeRounds>(in, n, out, scratch.data(), stream);
  };
  try_sort_by(sort, elements<uint32_t>(size, 0, UINT32_MAX), 0, Way::kScratch, false);
}

void try_edges() {
  for (const size_t n : {0, 1, 33, 8191, 8192, 8193}) try_compact(elements<uint32_t>(n, 0, 9), {5});
  for (const size_t n : {0, 1, 33, 4095, 4096, 4097})
    try_sort(elements<uint32_t>(n, 0, UINT32_MAX));
  constexpr size_t kTile = primer::merge_detail::kTile<uint32_t>;
  for (const size_t n :
       {size_t{0}, size_t{1}, size_t{33}, kTile - 1, kTile, kTile + 1, 2 * kTile}) {
    try_merge(elements<uint32_t>(n / 3, 0, UINT32_MAX),
              elements<uint32_t>(n - n / 3, 0, UINT32_MAX));
  }
}

void try_alignments_and_ways() {
  const Way ways[] = {Way::kGraph, Way::kScratch, Way::kGraph, Way::kPlain};
  for (size_t offset = 0; offset < 4; ++offset) {
    try_compact(elements<uint8_t>(9001, 0, 255), {100}, offset, ways[offset]);
    try_merge(elements<uint8_t>(5001, 0, 255), elements<uint8_t>(4003, 0, 255), offset,
              ways[offset]);
    try_sort(elements<uint32_t>(4500, 0, UINT32_MAX), offset, ways[offset], offset >= 2);
  }
}

void try_patterns(size_t n) {
  std::vector<uint32_t> sorted(n);
  for (size_t i = 0; i < n; ++i) sorted[i] = i;
  const std::vector<uint32_t> reversed(sorted.rbegin(), sorted.rend());
  const std::vector<uint32_t> largest(n, UINT32_MAX);  // what a short tile is filled up with
  std::vector<uint32_t> few = elements<uint32_t>(n, 0, 3);
  for (uint32_t& key : few) key *= 0x55555555;
  for (const auto& keys : {sorted, reversed, largest, few, elements<uint32_t>(n, 0, UINT32_MAX)}) {
    try_sort(keys);
    try_compact(keys, {static_cast<uint32_t>(n / 2)});
  }
  try_compact(sorted, {UINT32_MAX});

  const auto records = elements<Small>;
  try_compact(records(n, 0, 9), {3});
  try_merge(records(n, 7, 7), records(n / 2, 7, 7));
  try_merge(records(n, 0, 3), records(n / 2, 0, 3));
  try_merge(records(n, 0, 99), records(n / 2, 100, 199));
  try_merge(records(n, 100, 199), records(n / 2, 0, 99));
  for (const size_t short_size : {0, 3}) {
    try_merge(records(n, 0, 999), records(short_size, 0, 999));
    try_merge(records(short_size, 0, 999), records(n, 0, 999));
  }
}

// Wide elements make short tiles, and so many that on 8 SMs the merge launches its partition.
void try_wide_elements() {
  try_compact(elements<Widest>(1100, 0, 9), {5});
  try_merge(elements<Widest>(4500, 0, 99), elements<Widest>(3693, 0, 99), 1, Way::kGraph);
}

// The result is unspecified, but the emulator or compute-sanitizer must see no stray access.
void try_unsorted_merge() {
  const Buffer<uint32_t> a(elements<uint32_t>(30'000, 0, UINT32_MAX), 0);
  const Buffer<uint32_t> b(elements<uint32_t>(30'000, 0, UINT32_MAX), 0);
  const Buffer<uint32_t> out(a.size + b.size, 0);
  CHECK(primer::merge(a.data(), a.size, b.data(), b.size, out.data(), stream));
  CHECK(cudaStreamSynchronize(stream));
}

void try_refusals() {
  const Array<uint32_t> array(300);
  const Array<size_t> counts(1);
  const Array<char> scratch(20'000);
  uint32_t* in = array.data();
  uint32_t* out = in + 100;
  uint32_t* none = nullptr;
  size_t* count = counts.data();
  const AtLeast keep{0};
  const cudaError_t statuses[] = {
      primer::compact(none, 100, keep, out, count),
      primer::compact(in, 100, keep, none, count),
      primer::compact(in, 100, keep, out, nullptr),
      primer::compact(in, 100, keep, in, count),
      primer::compact(in, 100, keep, in + 99, count),
      primer::compact(in, SIZE_MAX, keep, out, count),
      primer::compact(in, 100, keep, out, count, nullptr, 20'000),
      primer::compact(in, 100, keep, out, count, scratch.data() + 4, 19'000),
      primer::compact(in, 100, keep, out, count, scratch.data(),
                      primer::compact_scratch_bytes<uint32_t>(100) - 1),
      primer::merge(none, 50, in, 50, out),
      primer::merge(in, 50, none, 50, out),
      primer::merge(in, 50, in, 50, none),
      primer::merge(in, 101, in, 1, out),
      primer::merge(in, 50, out + 99, 50, out),
      primer::merge(in, 2, in, SIZE_MAX, out),
      primer::radix_sort(none, 100, out),
      primer::radix_sort(in, 100, none),
      primer::radix_sort(in, 100, in + 99),
      primer::radix_sort(in + 99, 100, in),
      primer::radix_sort(in, SIZE_MAX, out),
      primer::radix_sort(in, 100, out, nullptr, 20'000),
      primer::radix_sort(in, 100, out, scratch.data() + 4, 19'000),
      primer::radix_sort(in, 100, out, scratch.data(), primer::radix_sort_scratch_bytes(100) - 1),
  };
  for (size_t i = 0; i < std::size(statuses); ++i) {
    primer::expect(statuses[i] == cudaErrorInvalidValue,
                   primer::format("call %zu was not refused", i));
  }
}

// Past 2^32, input and result are formulas, so that both stay on the device.
struct Formula {
  size_t divisor, factor, modulus, addend, most;
  __device__ size_t operator()(size_t i) const {
    return min(i / divisor * factor % modulus + addend, most);
  }
};

// Stores the formula's values, or, given a flag, raises that where an element differs.
template <class T>
__global__ void apply(Formula formula, T* values, size_t n, bool* differs) {
  for (size_t i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) {
    if (!differs)
      values[i] = formula(i);
    else if (values[i] != formula(i))
      *differs = true;
  }
}

template <class T>
void fill(Formula formula, T* values, size_t n) {
  apply<<<4096, 256, 0, stream>>>(formula, values, n, nullptr);
}

template <class T>
void expect_formula(Formula formula, T* values, size_t n, const std::string& subject) {
  const Buffer<uint8_t> differs(std::vector<uint8_t>{0}, 0);
  apply<<<4096, 256, 0, stream>>>(formula, values, n, reinterpret_cast<bool*>(differs.data()));
  CHECK(cudaGetLastError());
  primer::expect(differs.read()[0] == 0, subject + " is wrong past 2^32 elements");
}

void try_past_32_bits() {
  constexpr size_t kAny = SIZE_MAX;
  constexpr size_t k32 = size_t{1} << 32;
  constexpr size_t kKeys = k32 + 100'003;
  const Array<uint32_t> keys(kKeys);
  const size_t scratch_bytes = primer::radix_sort_scratch_bytes(kKeys);
  const Array<uint8_t> scratch(scratch_bytes);
  const size_t extra = kKeys - k32;
  CHECK(cudaMemsetAsync(keys.data(), 0xff, extra * sizeof(uint32_t), stream));
  fill({1, 2654435761, k32, 0, kAny}, keys.data() + extra, k32);  // every key once
  CHECK(primer::radix_sort(keys.data(), kKeys, keys.data(), scratch.data(), scratch_bytes, stream));
  expect_formula({1, 1, kAny, 0, UINT32_MAX}, keys.data(), kKeys, "radix_sort");

  auto* in = reinterpret_cast<uint8_t*>(keys.data());
  uint8_t* out = scratch.data();
  constexpr size_t kGroups = 18'000'001;
  const Buffer<size_t> count(1, 0);
  fill({1, 1, 251, 0, kAny}, in, 251 * kGroups);
  CHECK(primer::compact(in, 251 * kGroups, AtLeast{1}, out, count.data(), stream));
  primer::expect(count.read()[0] == 250 * kGroups, "compact's count is wrong past 2^32 elements");
  expect_formula({1, 1, 250, 1, kAny}, out, 250 * kGroups, "compact");

  constexpr size_t kRunInA = 17'000'001;
  constexpr size_t kRunInB = 70'001;
  uint8_t* b = in + 256 * kRunInA;
  fill({kRunInA, 1, kAny, 0, kAny}, in, 256 * kRunInA);
  fill({kRunInB, 1, kAny, 0, kAny}, b, 256 * kRunInB);
  CHECK(primer::merge(in, 256 * kRunInA, b, 256 * kRunInB, out, stream));
  expect_formula({kRunInA + kRunInB, 1, kAny, 0, kAny}, out, 256 * (kRunInA + kRunInB), "merge");
}

}  // namespace

int main(int argc, char** argv) {
  primer::Options options(argc, argv, "Tries the headers that compact, merge and sort");
  const bool large = options.flag("large", "also sizes that need a real GPU");
  options.finish();
  CHECK(cudaSetDevice(options.device()));
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));

  try_alignments_and_ways();  // first, so that the pools are made during a capture
  try_edges();
  try_patterns(8300);
  try_wide_elements();
  try_merge(elements<uint8_t>(200'000, 0, 255), elements<uint8_t>(53'953, 0, 255), 3);
  try_unsorted_merge();
  try_refusals();
  int major = 0;
  CHECK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, options.device()));
  if (major >= 8) try_large_tiles(16'384 + 77);
  if (large) {
    try_patterns(2'000'003);  // enough for large tiles
    size_t available = 0;
    size_t total = 0;
    CHECK(cudaMemGetInfo(&available, &total));
    if (available > 37'000'000'000)
      try_past_32_bits();
    else
      std::fputs("Sizes past 2^32 were not tried: too little memory is free\n", stderr);
  }
  CHECK(cudaStreamDestroy(stream));
  return primer::verdict();
}
