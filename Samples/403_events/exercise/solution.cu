// A solution to exercise 403.

#include <functional>

#include "helper.h"

// Launches one kernel in the stream that it is given.
using Step = std::function<void(cudaStream_t)>;

void queue_job(const Step& source, const Step& left, const Step& right, const Step& merge,
               cudaStream_t main_stream, cudaStream_t side_stream) {
  cudaEvent_t forked = nullptr;
  cudaEvent_t joined = nullptr;
  CHECK(cudaEventCreateWithFlags(&forked, cudaEventDisableTiming));
  CHECK(cudaEventCreateWithFlags(&joined, cudaEventDisableTiming));

  // Recorded before left is queued, or right would wait for that too.
  source(main_stream);
  CHECK(cudaEventRecord(forked, main_stream));
  left(main_stream);

  CHECK(cudaStreamWaitEvent(side_stream, forked));
  right(side_stream);
  CHECK(cudaEventRecord(joined, side_stream));

  CHECK(cudaStreamWaitEvent(main_stream, joined));
  merge(main_stream);

  // CUDA keeps an event for as long as queued work needs it.
  CHECK(cudaEventDestroy(forked));
  CHECK(cudaEventDestroy(joined));
}
