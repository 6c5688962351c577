#include "timing/model.h"

#include <algorithm>
#include <cmath>
#include <queue>

#include "timing/chain.h"

namespace cuemu::timing {
namespace {

using report::Limit;

constexpr std::array<Limit, kAlone> kLimitOfUnit{
    Limit::Issue,  Limit::Integer, Limit::Integer,  Limit::Double,   Limit::Special,
    Limit::Tensor, Limit::L1,      Limit::Constant, Limit::Barriers, Limit::L2,
    Limit::L2,     Limit::Dram,    Limit::Pcie,     Limit::Atomics,  Limit::Latency};

// Exponents. The blocks of later waves have fallen out of step, and so overlap better.
constexpr double kBlocksOverlapInStep = 2.9;
constexpr double kBlocksOverlapOutOfStep = 3.6;

// A short block's time is mostly its start, so it says little about one that is much longer.
constexpr double kLongestScaled = 2;
constexpr double kCyclesOfAnInstruction = 3;
constexpr double kCyclesOfATurn = 120;

double first_units(const Demand& demand, unsigned count) {
  return side_by_side(std::span(demand).first(count));
}

}  // namespace

int Model::Size::rank() const { return static_cast<int>(2 * std::log2(work)); }

void Model::add_wave(std::span<BlockTrace> wave) {
  traffic_.play(wave);
  for (const BlockTrace& block : wave) {
    Size& size = sizes_.emplace_back(1, 1);
    for (const WarpTrace& warp : block.warps) {
      size.work += warp.executed;
      size.path = std::max<double>(size.path, warp.executed);
      size.turns = std::max<double>(size.turns, warp.turn);
    }
    if (!block.followed) continue;
    Sample& sample = samples_[size.rank()];
    ++sample.blocks;
    sample.work += size.work;
    sample.path += size.path;
    const Demand demand = follow_block(block, windows_, card_);
    add(sample.demand, demand);
    slowest_block_ = std::max(slowest_block_, demand[kAlone]);
  }
}

const Model::Sample& Model::sample_like(Size size) const {
  const int rank = size.rank();
  return std::ranges::min_element(samples_, {},
                                  [&](const auto& sample) { return std::abs(sample.first - rank); })
      ->second;
}

double Model::Sample::time_of(Size size) const {
  const double scaled = std::min(size.path, kLongestScaled * path / blocks);
  const double rough = size.path * kCyclesOfAnInstruction + size.turns * kCyclesOfATurn;
  return demand[kAlone] * scaled / path + rough * (1 - scaled / size.path);
}

// The emulator's first block empties a queue of work. On a GPU, those of the first wave share it.
void Model::share_work_evenly() {
  Sample all;
  for (const auto& [rank, sample] : samples_) {
    all.blocks += sample.blocks;
    all.work += sample.work;
    all.path += sample.path;
    add(all.demand, sample.demand);
  }
  samples_ = {{0, all}};
  const std::span first_wave =
      std::span(sizes_).first(std::min<size_t>(shape_.wave(), sizes_.size()));
  Size mean;
  for (const Size size : first_wave) {
    mean.work += size.work / first_wave.size();
    mean.path += size.path / first_wave.size();
    mean.turns += size.turns / first_wave.size();
  }
  std::ranges::fill(first_wave, mean);
  slowest_block_ = 0;
}

// ptxas says how many registers it spills, but not where, so they are spread evenly over the code.
// Each is stored through to L2, and loaded back from the nearest cache that holds them all.
Demand Model::spills_of_an_instruction() const {
  const double bytes = shape_.occupancy.spill_bytes;
  const double of_an_sm = bytes * shape_.resident() * shape_.warps * exec::kWarpSize;
  const double requests = bytes / 4 / shape_.code_length;
  Demand demand{};
  demand[kIssue] = demand[kL1] = 2 * requests;
  demand[kPort] = 4 * requests;
  demand[kL2] =
      4 * requests * (card_.l2_write_sector + (of_an_sm > shape_.l1_bytes) * card_.l2_read_sector);
  if (of_an_sm * card_.sms > card_.l2_bytes)
    demand[kDram] = requests * kLineBytes * card_.gigahertz / card_.dram_gigabytes;
  return demand;
}

// Each block is taken to be like the followed blocks that are nearest to it in size. The first wave
// is dealt out, and each later block goes where there is room.
void Model::finish(Waiting waiting, bool drew_work) {
  if (samples_.empty()) return;
  waiting_ = waiting;
  if (drew_work) share_work_evenly();
  const size_t dealt = std::min<size_t>(shape_.wave(), sizes_.size());
  using Room = std::pair<double, size_t>;  // when it is free, and the first block that had it
  std::priority_queue<Room, std::vector<Room>, std::greater<>> rooms;
  for (size_t i = 0; i < dealt; ++i) rooms.emplace(0, i);
  std::vector<Demand> sms(card_.sms);
  const Demand spills = spills_of_an_instruction();
  double spilled_to_dram = 0;
  double last_end = 0;
  for (size_t i = 0; i < sizes_.size(); ++i) {
    const Size size = sizes_[i];
    const Sample& sample = sample_like(size);
    // A block keeps its room for all its time, waiting or not.
    const auto [start, room] = rooms.top();
    const double end = start + sample.time_of(size);
    rooms.pop();
    rooms.emplace(end + card_.block_latency, room);
    last_end = std::max(last_end, end);
    Demand& sm = sms[shape_.sm_of(room)];
    add(sm, sample.demand, size.work / sample.work);
    add(sm, spills, size.work);
    spilled_to_dram += spills[kDram] * size.work;
  }
  Demand total{};
  for (const Demand& sm : sms) {
    add(total, sm);
    for (unsigned unit = 0; unit < kSmUnits; ++unit)
      limits_[unit] = std::max(limits_[unit], sm[unit]);
  }
  for (unsigned unit = 0; unit < kSchedulerUnits; ++unit)
    limits_[unit] *= scheduler_share(shape_.resident() * shape_.warps);
  for (const Unit unit : {kL2, kPcie}) limits_[unit] = total[unit] / card_.sms;
  limits_[kL2] = std::max(limits_[kL2], traffic_.hot_line_cycles());
  limits_[kDram] = traffic_.dram_cycles() + spilled_to_dram;
  limits_[kAtomics] = traffic_.atomic_cycles();
  limits_[kAlone] = std::max(last_end, slowest_block_);
  limits_[kLatency] = limits_[kAlone] * total[kLatency] / std::max(total[kAlone], 1.0);
}

double Model::cycles_to_start_blocks() const {
  return static_cast<double>(shape_.blocks - 1) / card_.sms * card_.block_start;
}

// Blocks that are in step go through a kernel's loops together, so a unit that one loop keeps busy
// cannot work beside that of another. Gives the share of the time that this adds.
double Model::cost_of_stages() const {
  std::map<uint32_t, Demand> stages;
  Demand total{};
  for (const Window& window : windows_.all()) {
    Demand demand{};
    add(demand, window.demand, window.runs);
    for (const Demand& spent : window.spent) add(demand, spent);
    add(stages[window.stage], demand);
    add(total, demand);
  }
  const auto time_of = [&](Demand part) {
    for (unsigned unit = 0; unit < kAlone; ++unit)
      part[unit] = total[unit] > 0 ? limits_[unit] * part[unit] / total[unit] : 0;
    return first_units(part, kAlone);
  };
  double in_turn = 0;
  for (const auto& [stage, demand] : stages) in_turn += time_of(demand);
  // They are never wholly in step.
  return in_turn > 0 ? (in_turn / time_of(total) - 1) / 2 : 0;
}

double Model::running_microseconds() const {
  const Demand& all = limits_;
  double busy = first_units(all, kLatency);
  // An SM has nothing to do until its first blocks have started, and have their first data.
  const double filling = 0.7 * ((shape_.resident() - 1) * card_.block_start +
                                (traffic_.dram_bytes() > 0 ? card_.dram_latency.least : 0));
  if (busy > 0) busy += filling * *std::max_element(all.begin(), all.begin() + kSmUnits) / busy;
  // A block's time includes its own use of its SM, but not of what all SMs share.
  const double own = first_units(all, kSmUnits) / shape_.resident();
  const double in_step = 1 / std::max(1.0, shape_.occupancy.waves);
  const double overlap = std::lerp(kBlocksOverlapOutOfStep, kBlocksOverlapInStep, in_step);
  const double cycles =
      together(all[kAlone], busy, own, overlap) * (1 + in_step * cost_of_stages());
  return microseconds(std::max({cycles, waiting_.cycles, cycles_to_start_blocks()}));
}

double Model::share_of_card() const {
  const Demand& all = limits_;
  const double used_sms = std::min(1.0, static_cast<double>(shape_.blocks) / card_.sms);
  const double busy = std::max(used_sms * *std::max_element(all.begin(), all.begin() + kSmUnits),
                               *std::max_element(all.begin() + kSmUnits, all.begin() + kLatency));
  const double time = running_microseconds();
  return std::min(1.0, std::max(shape_.occupancy.waves, time > 0 ? microseconds(busy) / time : 0));
}

report::Estimate Model::estimate() const {
  report::Estimate estimate;
  const auto raise = [&](Limit limit, double time) {
    double& known = estimate.limits.at(static_cast<size_t>(limit));
    known = std::max(known, time);
  };
  const Demand& all = limits_;
  for (unsigned unit = 0; unit < kAlone; ++unit) raise(kLimitOfUnit[unit], microseconds(all[unit]));
  raise(Limit::Waiting, microseconds(waiting_.cycles));
  raise(Limit::Blocks, microseconds(cycles_to_start_blocks()));
  // With cold caches, the first accesses also wait for the page tables.
  const double overhead =
      card_.kernel_microseconds +
      (traffic_.dram_bytes() > 0 ? microseconds(2 * card_.dram_latency.least) : 0);
  raise(Limit::Launch, overhead);

  estimate.longest_launch = estimate.microseconds = overhead + running_microseconds();
  estimate.dram_bytes = traffic_.dram_bytes();
  estimate.occupancy = shape_.occupancy;
  estimate.lines = share_out(
      estimate.microseconds,
      static_cast<Unit>(std::max_element(all.begin(), all.begin() + kAlone) - all.begin()));
  if (estimate.limited_by() == Limit::Waiting)
    estimate.lines = {{report::place_of(waiting_.place), estimate.microseconds}};
  return estimate;
}

std::map<report::Place, double> Model::share_out(double time, Unit unit) const {
  std::map<exec::CodePoint, double> used;
  double total = 0;
  for (const Window& window : windows_.all()) {
    for (const Window::Step& step : window.steps) {
      const double each = unit == kIssue ? step.issue : unit == step.unit ? step.cycles : 0;
      const double cycles = window.spent[step.position][unit] + window.runs * each;
      if (cycles > 0) used[step.code] += cycles;
      total += cycles;
    }
  }
  std::map<report::Place, double> lines;
  for (const auto& [code, cycles] : used) lines[report::place_of(code)] += time * cycles / total;
  return lines;
}

}  // namespace cuemu::timing
