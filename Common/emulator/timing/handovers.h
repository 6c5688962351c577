// Times the work that threads must do one at a time: under a lock, by compare-and-swap, or each
// after the flag of the one before.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <unordered_map>

#include "exec/observer.h"
#include "timing/card.h"
#include "timing/crowd.h"
#include "timing/loops.h"

namespace cuemu::timing {

// Watches one launch. It counts only the trips to L2 between getting a turn and passing it on.
class Handovers final : public exec::Observer {
 public:
  Handovers(const SteeredLoops& loops, const Card& card) : loops_(loops), card_(card) {}

  // The blocks since the last call ran at one time.
  void end_wave();
  Waiting longest() const;
  // Whether the blocks took their work from a queue.
  bool drew_work() const { return drew_work_; }

  bool wants_shared_memory() const override { return false; }
  void on_access(const exec::Access& access) override;
  void on_fence(const exec::Site& site, exec::Scope scope) override;
  void on_barrier_release(uint64_t block, unsigned barrier,
                          std::span<const exec::Mask> arrived) override;
  void on_block_end(uint64_t block) override { blocks_.erase(block); }

 private:
  // What a block has done at an address. It passes a turn on only with its first write, or with one
  // that follows its own poll. So a status that it published before it waited holds up nobody.
  enum class Role : uint8_t { Holds, Released, Published };
  enum class Step : uint8_t { Other, Load, Fence };

  struct Chain {
    double cycles = 0;
    uint32_t wave = 0;   // the latest in which it grew
    uint32_t turns = 0;  // in that wave, at its own address
  };
  struct Warp {
    double since = 0;  // the cycles that it has waited since the turn came
    Step last = Step::Other;

    void wait(Step step, double cycles);
  };
  struct Block {
    std::unordered_map<uint64_t, Role> roles;
    // Of its latest poll.
    exec::CodePoint place;
    double ready = 0;  // when the flag was set
    std::array<Warp, exec::kWarpSize> warps{};
    std::array<exec::Mask, exec::kWarpSize> polled{};
  };

  Crowd& crowd() { return crowd_ ? *crowd_ : crowd_.emplace(card_); }
  void join_crowd(Block& block, const exec::Access& access);
  void poll(Block& block, const exec::Access& access, Contest contest);
  void write(Block& block, const exec::Access& access);
  void lengthen(const Block& block, Chain& chain, double cycles);
  double trip() const { return card_.l2_latency.least + card_.l2_latency.spread; }

  const SteeredLoops& loops_;
  const Card& card_;
  std::map<uint64_t, Block> blocks_;
  std::unordered_map<uint64_t, Chain> chains_;  // by the address at which each ends
  Waiting longest_;
  uint32_t wave_ = 1;
  std::optional<Crowd> crowd_;
  Contest contest_ = Contest::Turns;
  Crowd::Queueing queueing_;  // of the waves that have ended
  bool drew_work_ = false;
};

}  // namespace cuemu::timing
