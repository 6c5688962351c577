// Expect: the host waited

#include <functional>

#include "helper.h"

using Step = std::function<void(cudaStream_t)>;

void queue_job(const Step& source, const Step& left, const Step& right, const Step& merge,
               cudaStream_t main_stream, cudaStream_t side_stream) {
  cudaEvent_t forked = nullptr;
  cudaEvent_t joined = nullptr;
  CHECK(cudaEventCreateWithFlags(&forked, cudaEventDisableTiming));
  CHECK(cudaEventCreateWithFlags(&joined, cudaEventDisableTiming));

  source(main_stream);
  CHECK(cudaEventRecord(forked, main_stream));
  left(main_stream);

  CHECK(cudaStreamWaitEvent(side_stream, forked));
  right(side_stream);
  CHECK(cudaEventRecord(joined, side_stream));

  CHECK(cudaEventSynchronize(joined));
  merge(main_stream);

  CHECK(cudaEventDestroy(forked));
  CHECK(cudaEventDestroy(joined));
}
