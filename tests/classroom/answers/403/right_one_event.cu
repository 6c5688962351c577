// One event, recorded twice: a wait is for the latest record at the time of the call.

#include <functional>

#include "helper.h"

// Launches one kernel in the stream that it is given.
using Step = std::function<void(cudaStream_t)>;

void queue_job(const Step& source, const Step& left, const Step& right, const Step& merge,
               cudaStream_t main_stream, cudaStream_t side_stream) {
  cudaEvent_t mark = nullptr;
  CHECK(cudaEventCreate(&mark));
  source(main_stream);
  CHECK(cudaEventRecord(mark, main_stream));
  CHECK(cudaStreamWaitEvent(side_stream, mark, 0));
  right(side_stream);
  CHECK(cudaEventRecord(mark, side_stream));
  left(main_stream);
  CHECK(cudaStreamWaitEvent(main_stream, mark, 0));
  merge(main_stream);
  CHECK(cudaEventDestroy(mark));
}
