// The check of exercise 403. It is compiled apart from the answer, and linked with it.

#include <array>
#include <atomic>
#include <chrono>
#include <thread>

#include "classroom/harness.h"

using Step = std::function<void(cudaStream_t)>;
void queue_job(const Step& source, const Step& left, const Step& right, const Step& merge,
               cudaStream_t main_stream, cudaStream_t side_stream);

namespace {

using namespace std::chrono_literals;

enum Name { kSource, kLeft, kRight, kMerge };
constexpr std::array<const char*, 4> kNames = {"source", "left", "right", "merge"};
constexpr unsigned kSize = 200;

// A kernel for each step, so that the report of a race names the two steps.
__global__ void source_step(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x] + 1; }
__global__ void left_step(const int* in, int* out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }
__global__ void right_step(const int* in, int* out) { out[threadIdx.x] = 3 * in[threadIdx.x]; }
__global__ void merge_step(const int* left, const int* right, int* out) {
  out[threadIdx.x] = left[threadIdx.x] + right[threadIdx.x];
}

// CUDA may load a kernel at its first launch, and wait for the device then. Get that over with.
void load_kernels() {
  cudaFuncAttributes unused{};
  for (const auto kernel : {source_step, left_step, right_step}) {
    CHECK(cudaFuncGetAttributes(&unused, kernel));
  }
  CHECK(cudaFuncGetAttributes(&unused, merge_step));
}

// A right answer takes a thousandth of this patience.
bool comes_true(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + 3s;
  while (!condition() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(1ms);
  }
  return condition();
}

// Holds a stream up until it is opened. It gives way in the end, in case the host waits for it.
struct Gate {
  std::atomic<bool> open{false};
  std::atomic<bool> gave_way{false};

  static void CUDART_CB hold(void* self) {
    Gate& gate = *static_cast<Gate*>(self);
    gate.gave_way = !comes_true([&] { return gate.open.load(); });
  }
};

void check(classroom::Case& test, Name held) {
  const std::vector<int> values = primer::random_integers<int>(kSize, test.seed(), 1, 9999);
  std::vector<int> expected(kSize);
  for (size_t i = 0; i < kSize; ++i) expected[i] = 5 * (values[i] + 1);

  const int* in = test.input("in", values);
  std::vector<classroom::Output<int>> out;
  for (const char* name : kNames) {
    out.push_back(test.output<int>(std::string("the output of ") + name, kSize));
  }
  load_kernels();
  cudaStream_t main_stream = nullptr;
  cudaStream_t side_stream = nullptr;
  CHECK(cudaStreamCreateWithFlags(&main_stream, cudaStreamNonBlocking));
  CHECK(cudaStreamCreateWithFlags(&side_stream, cudaStreamNonBlocking));
  std::array<cudaEvent_t, 4> finished{};
  for (cudaEvent_t& event : finished) CHECK(cudaEventCreate(&event));

  Gate gate;
  std::array<std::vector<cudaStream_t>, 4> queued_in;
  const auto step = [&](Name name) -> Step {
    return [&, name](cudaStream_t stream) {
      queued_in[name].push_back(stream);
      if (name == held) CHECK(cudaLaunchHostFunc(stream, Gate::hold, &gate));
      if (name == kSource) source_step<<<1, kSize, 0, stream>>>(in, out[name]);
      if (name == kLeft) left_step<<<1, kSize, 0, stream>>>(out[kSource], out[name]);
      if (name == kRight) right_step<<<1, kSize, 0, stream>>>(out[kSource], out[name]);
      if (name == kMerge) merge_step<<<1, kSize, 0, stream>>>(out[kLeft], out[kRight], out[name]);
      CHECK(cudaEventRecord(finished[name], stream));
    };
  };
  queue_job(step(kSource), step(kLeft), step(kRight), step(kMerge), main_stream, side_stream);
  const bool host_waited = gate.gave_way;

  // A GPU is free to run independent streams in turn, so only the emulator is held to this.
  bool overlapped = true;
  if (primer::emulated() && (held == kLeft || held == kRight)) {
    cudaEvent_t other = finished[held == kLeft ? kRight : kLeft];
    overlapped = comes_true([&] { return cudaEventQuery(other) == cudaSuccess; }) && !gate.gave_way;
  }
  std::this_thread::sleep_for(50ms);  // a step that lacks a wait now runs too early
  gate.open = true;
  const cudaError_t status = cudaDeviceSynchronize();
  for (cudaEvent_t event : finished) cudaEventDestroy(event);
  cudaStreamDestroy(main_stream);
  cudaStreamDestroy(side_stream);

  classroom::expect_success(status, "a step failed");
  for (const Name name : {kSource, kLeft, kRight, kMerge}) {
    const bool aside = name == kRight;
    classroom::expect(queued_in[name] == std::vector{aside ? side_stream : main_stream},
                      primer::format("%s must be queued once, in %s", kNames[name],
                                     aside ? "side_stream" : "main_stream"));
  }
  classroom::expect(!host_waited, "the host waited for the GPU: make a stream wait instead");
  classroom::expect(overlapped, "left and right cannot overlap: one waits for the other");
  classroom::expect(primer::all_equal(out[kMerge].read(), expected),
                    "a step ran before its input was written, so a wait is missing or misplaced");
}

}  // namespace

int main(int argc, char** argv) {
  classroom::Cases cases;
  for (const Name held : {kSource, kRight, kLeft, kMerge}) {
    cases.add(primer::format("%s is slow", kNames[held]), check, held);
  }
  return cases.run(argc, argv);
}
