// How a grid lies on a card: how many blocks fit, where each runs, and which the model follows.
#pragma once

#include "exec/grid.h"
#include "report/estimate.h"
#include "timing/assembler.h"
#include "timing/card.h"

namespace cuemu::timing {

struct Shape {
  Shape(const exec::Launch& launch, Resources resources, const Card& card);

  // Each round of blocks gives one to each SM.
  unsigned sm_of(uint64_t block) const;
  // Block 0, which often has a job of its own, is always on such an SM.
  bool is_followed(unsigned sm) const { return sm % spacing == 0; }
  uint64_t rounds() const { return (blocks + sms - 1) / sms; }
  uint64_t wave() const { return uint64_t{sms} * occupancy.blocks; }
  unsigned resident() const { return std::min<uint64_t>(rounds(), occupancy.blocks); }

  uint64_t blocks;
  unsigned warps;      // of a block
  size_t code_length;  // the instructions of the kernel's text
  unsigned sms;
  unsigned spacing;     // between the SMs that are followed
  unsigned l1_bytes;    // what shared memory leaves
  bool local_fills_l2;  // the local arrays of all resident threads take much of it
  report::Occupancy occupancy;
};

}  // namespace cuemu::timing
