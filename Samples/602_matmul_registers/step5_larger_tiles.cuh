// Step 5: half as many threads, with 16 x 8 sums each. Six loads now feed 128 multiply-adds, where
// four fed 64. Few warps fit on a multiprocessor, but since step 4 a warp hides its own waits.
#pragma once

#include "step4_double_buffer.cuh"

inline void launch_larger_tiles(const Problem& p) {
  launch_double_buffer_with<WarpShare<16, 8>>(p);
}
