// The formula: from what a launch asks of each unit to its time. docs/profiling.md explains it.
#pragma once

#include "report/estimate.h"
#include "timing/loops.h"
#include "timing/traffic.h"
#include "timing/window.h"

namespace cuemu::timing {

// Of one launch.
class Model {
 public:
  Model(const Card& card, const Shape& shape, Lowering& lowering, Cache& l2)
      : card_(card), shape_(shape), traffic_(card, shape, l2), windows_(lowering) {}

  void add_wave(std::span<BlockTrace> wave);

  // After the last wave, and before any of the rest.
  void finish(Waiting waiting, bool drew_work);

  // As a profiler times a kernel: alone, and with the cost of starting it.
  report::Estimate estimate() const;
  // From its first block to its last.
  double running_microseconds() const;
  // How much of the card it keeps from other kernels, from 0 to 1.
  double share_of_card() const;

 private:
  // The instructions of a block: of all its warps, and of the one that has most.
  struct Size {
    double work = 0;
    double path = 0;
    double turns = 0;  // the most that a warp takes at the caches

    int rank() const;
  };
  // The sum of the followed blocks that are of about one size.
  struct Sample : Size {
    double blocks = 0;
    Demand demand{};

    double time_of(Size size) const;
  };

  void share_work_evenly();
  Demand spills_of_an_instruction() const;
  const Sample& sample_like(Size size) const;
  double cost_of_stages() const;
  double cycles_to_start_blocks() const;
  double microseconds(double cycles) const { return cycles / card_.gigahertz / 1000; }
  std::map<report::Place, double> share_out(double time, Unit unit) const;

  const Card& card_;
  const Shape& shape_;
  Traffic traffic_;
  Windows windows_;

  std::vector<Size> sizes_;        // of all blocks
  std::map<int, Sample> samples_;  // by rank
  double slowest_block_ = 0;       // of those
  Demand limits_{};                // the cycles that each unit needs, if nothing else is in the way
  Waiting waiting_;
};

}  // namespace cuemu::timing
