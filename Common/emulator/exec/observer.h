// What a running grid tells whoever watches it. Events are for whole warps, and come after the
// fact.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "exec/site.h"
#include "exec/spread.h"
#include "memory/memory.h"

namespace cuemu::exec {

enum class Action : uint8_t { Load, Store, Atomic };
using ir::Order;
using ir::Scope;

// A __shared__ variable, or the dynamic shared memory. A block's variables are packed together.
struct SharedVariable {
  std::string name;
  uint32_t address = 0;  // as the kernel sees it
  uint32_t offset = 0;   // in the block's shared memory
  uint32_t size = 0;
};

// An access to global, constant or shared memory, always in bounds. Local memory is not reported.
// Operations on an mbarrier appear as the atomics and acquiring loads that they amount to.
struct Access {
  Site site;
  Action action = Action::Load;
  Order order = Order::Weak;
  Scope scope = Scope::Device;
  unsigned size = 0;                               // bytes for each lane
  const memory::Allocation* allocation = nullptr;  // one of these two is set
  const SharedVariable* shared = nullptr;
  const uint64_t* offsets = nullptr;  // for each lane, into the allocation or the variable
  Spread spread{};                    // of those offsets
  Mask unchanged = 0;  // lanes that wrote the value that was there; a fork sees it of shared only
  bool same_request = false;  // more lanes of the previous event's instruction, in another object
  bool matrix = false;        // the rows of an ldmatrix, which the whole warp receives
  bool in_flight = false;     // a copy has begun this store; another event follows as it lands
  bool bulk = false;          // of a wgmma, or of a bulk copy, which is one lane's and of any size
  uint64_t owner = 0;         // of shared memory: the site's block, or another of its cluster
  uint64_t local_start = 0;   // of a local object: its address, with no tag

  // Calls visit(Span) for each run of adjacent bytes, until it returns false. Returns false if so.
  template <class Visit>
  bool all_spans(Visit visit) const {
    if (spread.dense()) return visit(spread.span);
    const uint64_t first = offsets[first_lane(site.lanes)];
    // Where eight lanes at a time are side by side, or at one place, the first stands for them all.
    const bool in_eights = spread.even && (offsets[1] == first || offsets[1] == first + size);
    const uint64_t length = in_eights ? offsets[7] - first + size : size;
    Span run{first, first};
    for (const unsigned lane : EachLane(in_eights ? 0x01010101 : site.lanes)) {
      const uint64_t at = offsets[lane];
      if (at < run.begin || at > run.end) {
        if (!visit(run)) return false;
        run = {at, at};
      }
      run.end = std::max(run.end, at + length);
    }
    return visit(run);
  }
};

// __syncwarp, a shuffle, a vote, a match, a reduction or a matrix instruction.
struct WarpSync {
  Site site;                  // all the lanes that met, at the place of the last to come
  Mask named = 0;             // the mask that they gave; lanes that had exited are not waited for
  Mask read_absent_lane = 0;  // lanes whose shuffle read a lane that took no part
  bool orders_memory = false;
  const uint8_t* sources = nullptr;   // of a shuffle: the lane that each has read
  const uint64_t* offered = nullptr;  // the value of each lane
};

// An instruction that is about to run, or several that follow each other on one line of source.
// Their accesses are still to come.
struct Executed {
  Site site;           // the lanes that reached the instruction
  Mask enabled = 0;    // those whose guard was true: for a branch, those that took it
  unsigned flops = 0;  // for each enabled lane; a fused multiply-add is two
  bool is_branch = false;
  unsigned count = 1;
};

// A misuse of unfinished work, at a site. A GPU may well give no error for it.
enum class Hazard : uint8_t {
  AccumulatorInFlight,  // the other place is the wgmma
  SourceOverwritten,    // the site is the bulk copy, and the other place its wait
  LateArrival,  // at the mbarrier of a block that has exited, which on a GPU it seldom has yet
};

// Thrown by a block that runs ahead of its turn, or by its observer, at something that can be done
// only in order. The batch is dropped with no trace, and runs again in its turn.
struct OutOfTurn {};
// Throws it if the caller's block is running ahead.
void require_turn();

// One observer watches one grid, on one thread. Blocks come one after another, and interleave only
// when they wait for each other.
//
// A batch of consecutive blocks may also run ahead of its turn, on another core. A fork of the
// observer watches it, and is then merged, in block order, or dropped. Merging must leave the
// observer as if it had watched those blocks itself. While forks run their original is idle: they
// may read what it has, and call require_turn() before they change it.
class Observer {
 public:
  virtual ~Observer() = default;

  // Called on the fork's core. Null keeps the grid on one core.
  virtual std::unique_ptr<Observer> fork() const { return nullptr; }
  // Earlier batches have been merged since the fork was made. False drops this one.
  virtual bool can_merge(const Observer& /*fork*/) const { return true; }
  virtual void merge(Observer& /*fork*/) {}

  virtual void on_block_begin(uint64_t /*block*/) {}
  virtual void on_block_end(uint64_t /*block*/) {}
  virtual void on_exit(const Site&) {}

  // Asked after each on_block_begin. If not, on_access hears nothing of shared memory.
  virtual bool wants_shared_memory() const { return true; }
  virtual void on_access(const Access&) {}
  virtual void on_fence(const Site&, Scope) {}
  virtual void on_warp_sync(const WarpSync&) {}
  // `waits` is false for bar.arrive. From 16 on, a barrier is that of a warpgroup's wgmma.
  virtual void on_barrier_arrive(const Site&, unsigned /*barrier*/, bool /*waits*/) {}
  // The lanes of each warp that had arrived.
  virtual void on_barrier_release(uint64_t /*block*/, unsigned /*barrier*/,
                                  std::span<const Mask> /*arrived*/) {}

  // Lanes arrive for the phase-th time, or their wait for that phase ends.
  virtual void on_cluster_barrier(const Site&, uint32_t /*phase*/, bool /*waits*/) {}
  virtual void on_hazard(Hazard, const Site&, CodePoint /*other*/) {}

  // A __nanosleep, or a read of a clock that has moved on so far since the warp's last.
  virtual void on_pause(const Site&, uint64_t /*nanoseconds*/) {}

  // malloc and free in a kernel.
  virtual void on_heap_allocate(const Site&, const memory::Allocation&) {}
  virtual void on_heap_refusal(const Site&, uint64_t /*bytes*/) {}
  virtual void on_heap_free(const Site&, const memory::Allocation&) {}

  // Every instruction is an event, which is slow, only for an observer that asks. It is asked again
  // after each on_block_begin.
  virtual bool wants_instructions() const { return false; }
  virtual void on_instruction(const Executed&) {}
  // Comes only along with those. Its offsets are into each lane's own local memory.
  virtual void on_local_access(const Access&) {}
  // Likewise. A rounded division or square root gave a zero, a subnormal, an infinity or a NaN.
  virtual void on_abnormal_result(const Site&) {}
};

}  // namespace cuemu::exec
