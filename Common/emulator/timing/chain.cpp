#include "timing/chain.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <utility>

#include "report/counts.h"

namespace cuemu::timing {
namespace {

// The warps of a block tend to wait at the same time, and then to compete at the same time.
constexpr double kWarpsOverlap = 1.6;
// A jump over more instructions than this lands beyond those that have been fetched.
constexpr ptrdiff_t kLongestNearJump = 32;
constexpr double kCyclesToFetch = 12;
constexpr Cost kParting{2, 26};
constexpr Cost kSlowPath{25, 195};  // of a division of floats
constexpr Cost kConstantMiss{28, 110};
constexpr Cost kUniformMiss{45, 60};
constexpr double kLocalStore = 1.2;  // times the cost of a global one
constexpr double kCyclesToMatch = 11;
constexpr double kCyclesToFilter = 85;
constexpr double kCyclesToStartAWarp = 16;
constexpr size_t kMostLinesGathered = 7;
constexpr size_t kLongestMessage = 18;

// What the requests of one instruction come to.
struct Outcome {
  double busy = 0;     // until the warp can send another
  double latency = 0;  // of the slowest
  double delay = 0;    // before the instruction starts
};

// Adds to the demand, and gives the cycles of the SM's port, which carries a line in and a sector
// out.
double charge(const Touch& touch, const Card& card, Demand& demand) {
  const double sectors = std::popcount(uint64_t{touch.sectors});
  double port = 0;
  if (touch.kind == Touch::OnHost || touch.kind == Touch::LoadFromHost) {
    demand[kPcie] += std::popcount(uint64_t{touch.missed}) * report::kSectorBytes * card.sms *
                     card.gigahertz / card.pinned.gigabytes;
  } else if (touch.kind == Touch::Store) {
    // Sectors that are partly written need a mask sent with them.
    port = sectors + (touch.amount < sectors * report::kSectorBytes ? 1 : 0);
    if (touch.line >= kLocalLines) port *= kLocalStore;
    demand[kL2] += std::max<double>(card.l2_write_request, port * card.l2_write_sector) +
                   touch.missed * card.l2_write_request;
  } else if (touch.kind == Touch::Atomic || touch.kind == Touch::FloatAtomic) {
    port = touch.amount;
    demand[kL2] += port * card.l2_write_sector;
    demand[kAtomics] += port;
  } else if (touch.missed != 0) {
    const double missed = std::popcount(uint64_t{touch.missed});
    port = 1;
    demand[kL2] += std::max<double>(card.l2_read_request, missed * card.l2_read_sector);
  }
  demand[kPort] += port;
  demand[kDram] += touch.dram_bytes;
  return port;
}

class WarpFollower {
 public:
  WarpFollower(const WarpTrace& trace, Windows& windows, const Card& card)
      : windows_(windows),
        card_(card),
        runs_(trace.runs),
        requests_(trace.requests),
        touches_(trace.touches) {
    find_segment();
  }

  bool ended() const { return runs_.empty(); }
  double now() const { return now_; }
  // What its retried atomics added to the longest queue of the phase.
  double queue() const { return queue_; }

  // Runs from that time to the warp's next barrier, or its end.
  void run_phase(double start, Demand& demand) {
    now_ = start;
    queue_ = 0;
    while (!ended()) {
      const uint32_t first = ordinal_ + offset_;
      Window* window = &windows_.starting_at(segment_);
      if (expected_.instruction != nullptr && segment_ != expected_) jump(demand);
      while (next_segment() && ordinal_ + offset_ == first + window->length) {
        Window* const longer = windows_.extended(*window, segment_);
        if (longer == nullptr) break;
        window = longer;
      }
      if (window->steps.empty()) windows_.schedule(*window);
      serve_requests(*window, first, demand);
      run(*window);
      add(demand, window->demand);
      ++window->runs;
      expected_ = window->next;
      if (window->ends_at_barrier) return;
    }
  }

 private:
  // The end of a loop also has moves, for the registers that go round.
  void jump(Demand& demand) {
    const ir::Instruction* const from = expected_.instruction - 1;
    const ir::Instruction* const to = segment_.instruction;
    const bool far = to->function != from->function || to - from > kLongestNearJump;
    const bool back = !far && to <= from;
    now_ += card_.jump + (far ? kCyclesToFetch : back ? card_.fp32.latency : 1);
    demand[kIssue] += back ? 2 : 1;
  }

  // Moves on to the next instruction that begins a segment. Lanes that parted may have made a run
  // that begins or ends inside one.
  bool find_segment() {
    while (!runs_.empty()) {
      const Run& run = runs_.front();
      for (; offset_ < run.length; ++offset_) {
        segment_ = {run.first.instruction + offset_, run.first.caller};
        if (windows_.lowered(segment_).length > 0) return true;
      }
      ordinal_ += run.length;
      offset_ = 0;
      if (++repeat_ == run.repeats) {
        repeat_ = 0;
        runs_ = runs_.subspan(1);
      }
    }
    return false;
  }

  bool next_segment() {
    offset_ += windows_.lowered(segment_).length;
    return find_segment();
  }

  void serve_requests(Window& window, uint32_t first, Demand& demand) {
    outcomes_.assign(window.length, {});
    for (; !requests_.empty() && requests_.front().at < first + window.length;
         requests_ = requests_.subspan(1)) {
      const Request& request = requests_.front();
      const uint32_t position = request.at < first ? 0 : request.at - first;
      const Outcome outcome = serve(request, *window.instructions[position],
                                    window.gathers[position], demand, window.spent[position]);
      Outcome& all = outcomes_[position];
      all.latency = std::max(all.latency, all.busy + outcome.latency);
      all.busy += outcome.busy;
      all.delay += outcome.delay;
    }
  }

  Outcome serve(const Request& request, const ir::Instruction& instruction, bool gathers,
                Demand& demand, Demand& spent) {
    const auto use = [&](Unit unit, double cycles) {
      demand[unit] += cycles;
      spent[unit] += cycles;
    };
    const double turns = request.turns;
    if (request.need == Need::Parting) {
      use(kIssue, kParting.cycles);
      return {.delay = kParting.latency};
    }
    if (request.need == Need::Selects) {
      use(kIssue, turns);
      use(kLogic, turns);
      return {.delay = turns};
    }
    if (request.need == Need::Matching) {
      use(kSpecial, (turns - 1) * card_.convert.cycles);
      return {.delay = (turns - 1) * kCyclesToMatch};
    }
    if (request.need == Need::SlowPath) {
      const double share = instruction.is(ir::Opcode::Div) ? 1 : 0.4;
      const double wide = instruction.types.at(0) == ir::Type::F64 ? 1.5 : 1;
      use(kIssue, share * wide * wide * kSlowPath.cycles);
      return {.delay = share * wide * kSlowPath.latency};
    }
    if (request.need == Need::Constant) {
      const Cost miss = turns == 1 ? kUniformMiss : kConstantMiss;
      const double busy = (turns == 1 ? 1 : turns * card_.constant) + request.queued * miss.cycles;
      use(kConstant, busy);
      return {busy + 1, card_.shared_latency + busy + (request.parts > 0 ? miss.latency : 0)};
    }
    if (request.need == Need::SharedRetried) {
      // Lanes at one address make the passes of other warps fail too.
      use(kL1, card_.shared_retry.cycles * (turns + 3 * (request.parts - 1)));
      use(kIssue, 5 * turns);
      queue_ += request.queued * 0.85 * card_.shared_retry.latency;
      return {turns * card_.shared_retry.latency, turns * card_.shared_retry.latency};
    }
    // The price of a texture fetch includes its first turns.
    const bool texture = instruction.is(ir::Opcode::Tex, ir::Opcode::Tld4);
    use(kL1, texture ? std::max(0.0, turns - 3) : turns);
    if (request.need == Need::Shared) {
      return {std::max(kCyclesBetweenRequests, 2 * turns), card_.shared_latency + 2 * (turns - 1)};
    }
    Demand more{};
    double port = 0;
    double latency = 0;
    const std::span<const Touch> touches = touches_.first(request.parts);
    // L1 gathers stores in a row into one message to L2, if they are to the same few lines.
    gathers &=
        touches.size() <= kMostLinesGathered && gathered_ + touches.size() <= kLongestMessage;
    for (const Touch& touch : touches) {
      const auto same_line = [&](const Touch& other) { return other.line == touch.line; };
      if (gathers && std::ranges::any_of(last_store_, same_line)) continue;
      port += charge(touch, card_, more);
      latency = std::max<double>(latency, touch.latency);
    }
    if (!touches.empty() && touches.front().kind == Touch::Store) {
      gathered_ = touches.size() + (port > 0 ? 0 : gathered_);
      last_store_ = touches;
    }
    touches_ = touches_.subspan(request.parts);
    for (unsigned unit = kPort; unit < kLatency; ++unit) use(static_cast<Unit>(unit), more[unit]);
    // Bulk copies go on beside the warp. It is taken to wait for the first, and to ask for the rest
    // in time.
    if (request.need == Need::Bulk) return {std::exchange(copies_in_bulk_, true) ? 0 : latency, 0};
    const double busy = std::max({kCyclesBetweenRequests, turns, port});
    if (texture) latency += kCyclesToFilter;
    // The card's latencies include the instruction that works out the address.
    return {busy, latency - card_.fp32.latency + std::max(2 * (turns - 1), port - 1)};
  }

  // A warp issues in order, and waits only when it needs a result or a unit.
  void run(Window& window) {
    ready_.resize(windows_.slot_count());
    now_ += 2 * window.skipped;  // they wait for each other, too
    for (const Window::Step& step : window.steps) {
      double start = 0;
      for (uint32_t i = step.first_use; i < step.end_of_uses; ++i)
        start = std::max(start, ready_[window.slots[i]]);
      if (step.issue == 0) {
        ready_[step.result] = start;
        // A branch that has become a predicate still waits for its condition.
        if (step.kind == Window::Step::Branch) spend(window, step, std::max(now_, start));
        continue;
      }
      Unit unit = step.unit;
      Outcome outcome{step.cycles, step.latency};
      if (step.kind == Window::Step::Memory && outcomes_[step.position].busy > 0) {
        unit = kL1;
        outcome = outcomes_[step.position];
      }
      start += step.lead;
      if (step.kind == Window::Step::Wait)
        start = std::max(start, wait_for_copies(*step.code.instruction));
      start = std::max({start, now_, free_[unit]}) + outcomes_[step.position].delay;
      free_[unit] = start + outcome.busy;
      ready_[step.result] = start + outcome.latency;
      if (step.code.instruction->opcode == ir::Opcode::Cp)
        copied_ = std::max(copied_, ready_[step.result]);
      spend(window, step, step.blocks ? ready_[step.result] : start + step.issue);
    }
    for (const auto& [from, to] : window.outputs) ready_[to] = ready_[from];
  }

  void spend(Window& window, const Window::Step& step, double until) {
    window.spent[step.position][kLatency] += until - std::exchange(now_, until);
  }

  // Asynchronous copies are committed in groups, and a wait leaves some of the latest under way.
  double wait_for_copies(const ir::Instruction& instruction) {
    if (instruction.has(ir::Modifier::WaitAll)) return copied_;
    if (instruction.has(ir::Modifier::CommitGroup)) groups_.push_back(copied_);
    if (!instruction.has(ir::Modifier::WaitGroup) || instruction.operands.empty()) return 0;
    const auto left = static_cast<size_t>(instruction.operands[0].value);
    return left < groups_.size() ? groups_[groups_.size() - left - 1] : 0;
  }

  Windows& windows_;
  const Card& card_;

  // What is left of the trace.
  std::span<const Run> runs_;
  std::span<const Request> requests_;
  std::span<const Touch> touches_;
  uint32_t repeat_ = 0;
  uint32_t ordinal_ = 0;  // of the first instruction of this repeat
  uint32_t offset_ = 0;   // of segment_ in it
  exec::CodePoint segment_;
  exec::CodePoint expected_;  // if no branch is taken

  double now_ = 0;
  double queue_ = 0;
  std::vector<double> ready_;  // by slot
  Demand free_{};              // when each unit can take this warp's next instruction
  std::vector<Outcome> outcomes_;
  std::span<const Touch> last_store_;
  size_t gathered_ = 0;  // lines of the stores in its message
  bool copies_in_bulk_ = false;
  double copied_ = 0;
  std::vector<double> groups_;
};

// Of an SM's own units, if it has so many warps.
double busy_time(Demand demand, unsigned warps) {
  for (unsigned unit = 0; unit < kSchedulerUnits; ++unit) demand[unit] *= scheduler_share(warps);
  return side_by_side(std::span(demand).first(kSmUnits));
}

}  // namespace

double together(double latency, double busy, double own, double overlap) {
  const auto power = [&](double time) { return std::pow(time, overlap); };
  return std::pow(power(latency) + power(busy) - power(std::min({own, latency, busy})),
                  1 / overlap);
}

double scheduler_share(unsigned warps) {
  return std::ceil(static_cast<double>(warps) / kSchedulers) / warps;
}

double side_by_side(std::span<const double> times) {
  double cubes = 0;
  for (const double time : times) cubes += time * time * time;
  return std::cbrt(cubes);
}

Demand follow_block(const BlockTrace& block, Windows& windows, const Card& card) {
  std::vector<WarpFollower> warps;
  warps.reserve(block.warps.size());
  for (const WarpTrace& trace : block.warps) warps.emplace_back(trace, windows, card);

  Demand total{};
  double now = 0;
  while (!std::ranges::all_of(warps, &WarpFollower::ended)) {
    Demand phase{};
    double slowest = 0;
    double queue = 0;
    unsigned running = 0;
    for (WarpFollower& warp : warps) {
      if (warp.ended()) continue;
      warp.run_phase(now, phase);
      slowest = std::max(slowest, warp.now() - now);
      queue += warp.queue();
      ++running;
    }
    slowest = std::hypot(slowest, queue);
    add(total, phase, block.stretch());
    const double barrier = phase[kBarriers];
    // A large block's warps start one after another, and its first barrier waits for the last.
    if (now == 0 && barrier > 0 && warps.size() > kSchedulers)
      slowest += kCyclesToStartAWarp * static_cast<double>(warps.size() - kSchedulers);
    now +=
        together(slowest, busy_time(phase, running), busy_time(phase, 1) / running, kWarpsOverlap);
    const double release = barrier > 0 ? card.jump + card.fp32.latency : 0;
    now += release;
    total[kLatency] += (slowest + release) * block.stretch();
  }
  total[kAlone] = now * block.stretch();
  return total;
}

}  // namespace cuemu::timing
