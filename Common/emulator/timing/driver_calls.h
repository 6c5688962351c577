// Times printf and malloc in a kernel. The driver supplies their code, so the PTX does not show it.
#pragma once

#include <array>
#include <map>

#include "exec/observer.h"
#include "timing/card.h"
#include "timing/loops.h"

namespace cuemu::timing {

bool calls_the_driver(const ir::Function& kernel);

// Watches one launch. Each call is slow, and all the calls of a grid stand in one queue.
class DriverCalls final : public exec::Observer {
 public:
  Waiting total(const Card& card) const;

  std::unique_ptr<exec::Observer> fork() const override;
  void merge(exec::Observer& fork) override;
  bool wants_shared_memory() const override { return false; }
  bool wants_instructions() const override { return true; }
  void on_instruction(const exec::Executed& executed) override;
  void on_heap_allocate(const exec::Site& site, const memory::Allocation& allocation) override;
  void on_block_end(uint64_t block) override { warps_.erase(block); }

 private:
  // In whole nanoseconds, so that the order of the sums does not matter.
  std::map<uint64_t, std::array<uint64_t, exec::kWarpSize>> warps_;  // of the blocks under way
  uint64_t slowest_warp_ = 0;
  uint64_t queue_ = 0;
  uint64_t crowding_ = 0;  // of lanes that want memory together
  exec::CodePoint place_;
};

}  // namespace cuemu::timing
