// Exercise 403: fork to a second stream, and join again. README.md has the task.
//
// Check: make check EXERCISE=403

#include <functional>

#include "helper.h"

// Launches one kernel in the stream that it is given.
using Step = std::function<void(cudaStream_t)>;

void queue_job(const Step& source, const Step& left, const Step& right, const Step& merge,
               cudaStream_t main_stream, cudaStream_t side_stream) {
  // TODO: right needs what source writes, and merge needs what right writes.
  source(main_stream);
  left(main_stream);
  right(side_stream);
  merge(main_stream);
}
