// Watches a grid, and makes a trace of each block.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <unordered_map>

#include "exec/observer.h"
#include "report/counts.h"
#include "timing/lines.h"
#include "timing/loops.h"
#include "timing/lowering.h"
#include "timing/shape.h"
#include "timing/trace.h"

namespace cuemu::timing {

class Recorder final : public exec::Observer {
 public:
  using Sink = std::function<void(BlockTrace)>;  // takes the blocks in the order of their ends

  Recorder(const Shape& shape, Lowering& lowering, const SteeredLoops& loops, Sink sink = {});

  std::unique_ptr<exec::Observer> fork() const override;
  void merge(exec::Observer& fork) override;

  void on_block_begin(uint64_t block) override;
  void on_block_end(uint64_t block) override;
  bool wants_shared_memory() const override { return followed_under_way_ > 0; }
  void on_access(const exec::Access& access) override;
  void on_local_access(const exec::Access& access) override;
  bool wants_instructions() const override { return true; }
  void on_instruction(const exec::Executed& executed) override;
  void on_abnormal_result(const exec::Site& site) override;
  void on_warp_sync(const exec::WarpSync& sync) override;
  void on_barrier_release(uint64_t block, unsigned barrier,
                          std::span<const exec::Mask> arrived) override;

 private:
  BlockTrace& block_of(const exec::Site& site);
  const Lowered& lowered(const exec::Site& site);
  // Null once the trace has been cut short.
  WarpTrace* room_for_access(BlockTrace& block, const exec::Site& site);
  bool is_surplus(const exec::Access& access);
  void locate(const exec::Access& access, uint64_t base);

  void record_bulk(const exec::Access& access, const BlockTrace& block, WarpTrace& warp);
  void record_constant(const exec::Access& access, WarpTrace& warp);
  void record_shared(const exec::Access& access, WarpTrace& warp);
  void record_global(const exec::Access& access, const BlockTrace& block, WarpTrace& warp);
  void empty_queues();

  const Shape shape_;  // as far as it is known without ptxas
  Lowering& lowering_;
  const SteeredLoops& loops_;
  Sink sink_;
  std::vector<BlockTrace> ended_;  // a fork has no sink
  std::map<uint64_t, BlockTrace> under_way_;
  unsigned followed_under_way_ = 0;
  RecentLoads recent_loads_;
  std::deque<uint64_t> constant_lines_;  // the SM's cache of constants
  std::deque<uint64_t> uniform_lines_;
  // The retried atomics at each address of shared memory, since the last barrier.
  std::unordered_map<uint64_t, unsigned> queues_;
  unsigned longest_queue_ = 0;
  size_t usual_touches_ = 0;  // of a warp: room for them is made at once

  BlockTrace* last_block_ = nullptr;
  const ir::Function* last_function_ = nullptr;
  const LoweredBody* last_body_ = nullptr;
  size_t fragment_part_ = 0;
  report::Request request_;  // the access in hand
};

// For when ptxas turns out to keep so many bytes of local arrays in registers.
void move_locals_to_registers(BlockTrace& block, size_t bytes);

}  // namespace cuemu::timing
