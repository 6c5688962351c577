// Queues requests at the slices of L2, each of which serves one at a time.
#pragma once

#include <vector>

#include "exec/observer.h"
#include "timing/card.h"
#include "timing/trace.h"

namespace cuemu::timing {

// Adds a touch like `pattern` for each sector that these lanes update.
void append_turns(const exec::Access& access, exec::Mask lanes, Touch pattern,
                  std::vector<Touch>& touches);

class Slices {
 public:
  explicit Slices(const Card& card) : card_(card) {}

  // A turn is what one atomic takes.
  void add(const Touch& touch, double turns);
  void end_wave();
  // For which the most contended place in L2 is busy.
  double cycles() const { return cycles_ + left_over_; }

 private:
  // Both are found by a hash, and count the turns of this wave.
  struct Place {
    double turns = 0;
    double cycles = 0;  // that it still needs
  };
  struct Sector {
    double float_turns = 0;
    size_t place = 0;
  };

  const Card& card_;
  std::vector<Place> places_;
  std::vector<Sector> sectors_;
  double turns_ = 0;
  double cycles_ = 0;
  double left_over_ = 0;
};

}  // namespace cuemu::timing
