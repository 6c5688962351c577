// Checks each access of one grid against the shadow memory, and records it there.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "checks/per_block.h"
#include "checks/race/block_order.h"
#include "checks/race/detector.h"

namespace cuemu::checks {

class KernelWatcher final : public exec::Observer {
 public:
  KernelWatcher(RaceDetector& detector, const exec::Launch& launch, TaskId task)
      : detector_(detector), launch_(launch), task_(task) {}

  void on_block_begin(uint64_t block) override {
    blocks_.begin(block, block, launch_.block, flags_);
  }
  void on_block_end(uint64_t block) override { blocks_.end(block); }
  void on_exit(const exec::Site& site) override;
  void on_access(const exec::Access& access) override;
  void on_fence(const exec::Site& site, exec::Scope scope) override;
  void on_warp_sync(const exec::WarpSync& sync) override;
  void on_barrier_arrive(const exec::Site& site, unsigned barrier, bool waits) override;
  void on_barrier_release(uint64_t block, unsigned barrier,
                          std::span<const exec::Mask> arrived) override;
  void on_heap_free(const exec::Site& site, const memory::Allocation& allocation) override;

 private:
  class Examiner;

  struct DeferredLoad {
    DeferredLoad(const Stamp& warp_stamp, const exec::Access& access)
        : stamp(warp_stamp), lanes(access.site.lanes), size(access.size) {
      std::copy_n(access.offsets, offsets.size(), offsets.begin());
    }

    Stamp stamp;  // of the warp's lane 0
    exec::Mask lanes;
    unsigned size;
    std::array<uint32_t, exec::kWarpSize> offsets{};
  };

  // Most shared variables are only read between one barrier and the next. Such loads cannot race,
  // so they are put aside whole, and reach the shadow memory only if a write does come.
  struct Variable {
    uint32_t written_at = 0;  // the block's time
    bool copied_asynchronously = false;
    std::vector<DeferredLoad> deferred;
  };

  struct Block {
    Block(uint64_t index, exec::Dim3 shape, Flags& flags) : order(index, shape, flags) {}

    BlockOrder order;
    Shadow shared;
    std::map<uint32_t, Variable> variables;  // by offset
  };

  void on_shared_access(const exec::Access& access, const Stamp& stamp, Block& block);
  void on_global_access(const exec::Access& access, const Stamp& stamp, Block& block);
  void record_deferred(Variable& variable, uint32_t offset, Block& block);
  bool plainly_ordered(const Stamp& earlier, Stamp later, const BlockOrder& order) const;
  void remember(Shadow::Cell cell, Slot latest_slot, Slot other_slot, Stamp stamp,
                const BlockOrder& order) const;
  void report(const exec::Access& access, const Stamp& stamp, const Stamp& other);

  RaceDetector& detector_;
  const exec::Launch& launch_;
  const TaskId task_;
  Flags flags_;
  PerBlock<Block> blocks_;
  bool polls_ = false;  // some thread has tested a flag
};

}  // namespace cuemu::checks
