// The workload as a scalar C++ loop.
#include "workload.h"

int main(int /*argc*/, char** argv) {
  Workload work(argv);
  return work.report(work.median_seconds([&] { work.compute_in_a_loop(work.c.data()); }));
}
