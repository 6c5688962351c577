#include "timing/recorder.h"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "profile/cost.h"
#include "timing/slices.h"

namespace cuemu::timing {
namespace {

using exec::Action;
using exec::EachLane;

constexpr unsigned kRequestsInATurn = 4;
constexpr size_t kLongestTrace = size_t{1} << 22;  // entries, for all the warps of a block
constexpr uint32_t kMostInstructions = 1U << 26;   // of a warp
constexpr unsigned kConstantLineBytes = 64;
constexpr size_t kConstantLines = 32;
constexpr size_t kUniformLines = 8;
constexpr unsigned kMostWarpsInStep = 32;

bool is_full(const BlockTrace& block, const WarpTrace& warp) {
  return warp.entries() * block.warps.size() > kLongestTrace ||
         warp.instructions > kMostInstructions;
}

// The most lanes that fall in one class of addresses.
template <class Classify>
unsigned most_alike(const report::Request& request, exec::Mask lanes, Classify classify) {
  std::array<uint64_t, exec::kWarpSize> classes{};
  unsigned count = 0;
  for (const unsigned lane : EachLane(lanes)) classes[count++] = classify(request.addresses[lane]);
  std::sort(classes.begin(), classes.begin() + count);
  unsigned most = 1;
  for (unsigned i = 1; i < count; ++i) most += i >= most && classes[i] == classes[i - most];
  return most;
}

Touch::Kind kind_of(const exec::Access& access) {
  const ir::Instruction& instruction = *access.site.code.instruction;
  const memory::Kind memory = access.allocation->kind;
  const bool past_l1 = access.order != exec::Order::Weak || instruction.has(ir::Modifier::Cg);
  if (memory == memory::Kind::Pinned || memory == memory::Kind::Registered)
    return access.action == Action::Load && !past_l1 ? Touch::LoadFromHost : Touch::OnHost;
  if (access.action == Action::Store || (access.bulk && access.action == Action::Atomic))
    return Touch::Store;
  if (access.action == Action::Atomic) {
    const bool floating = !instruction.types.empty() && ptx::is_float(instruction.types[0]);
    return floating ? Touch::FloatAtomic : Touch::Atomic;
  }
  return past_l1 ? Touch::LoadPastL1 : Touch::Load;
}

// False if the trace has no room. A loop's passes are kept as one run, repeated.
bool begin_run(const BlockTrace& block, WarpTrace& warp, exec::CodePoint code) {
  warp.next = {};
  if (is_full(block, warp)) return false;
  std::vector<Run>& runs = warp.runs;
  if (runs.size() > 1) {
    Run& before = runs[runs.size() - 2];
    if (before.first == runs.back().first && before.length == runs.back().length) {
      ++before.repeats;
      runs.pop_back();
    }
  }
  runs.push_back({code});
  warp.next = code;
  return true;
}

// A load that follows a store is seldom started early, so the warp has waited in between.
void begin_request(WarpTrace& warp, Touch::Kind kind) {
  const bool waited = std::exchange(warp.stored, kind == Touch::Store) && kind == Touch::Load;
  if (++warp.requests_in_turn <= kRequestsInATurn && !waited) return;
  ++warp.turn;
  warp.requests_in_turn = 1;
}

void add_request(WarpTrace& warp, const exec::Site& site, Need need, unsigned turns = 0,
                 size_t parts = 0) {
  // The instructions have been counted to the end of their stretch. A copy may land much later.
  const ir::Instruction* const instruction = site.code.instruction;
  const bool in_stretch = instruction->is(ir::Opcode::Ld, ir::Opcode::St, ir::Opcode::Div);
  const uint32_t at = warp.instructions - (in_stretch ? warp.next.instruction - instruction : 1);
  warp.requests.push_back(
      {at, static_cast<uint16_t>(turns), need, 0, static_cast<uint16_t>(parts)});
}

}  // namespace

Recorder::Recorder(const Shape& shape, Lowering& lowering, const SteeredLoops& loops, Sink sink)
    : shape_(shape), lowering_(lowering), loops_(loops), sink_(std::move(sink)) {}

std::unique_ptr<exec::Observer> Recorder::fork() const {
  auto fork = std::make_unique<Recorder>(shape_, lowering_, loops_);
  fork->usual_touches_ = usual_touches_;
  return fork;
}

void Recorder::merge(exec::Observer& fork) {
  auto& later = static_cast<Recorder&>(fork);
  usual_touches_ = later.usual_touches_;
  for (BlockTrace& block : later.ended_) sink_(std::move(block));
}

void Recorder::on_block_begin(uint64_t block) {
  const unsigned sm = shape_.sm_of(block);
  const bool followed = shape_.is_followed(sm);
  under_way_[block] = {block, sm, followed, std::vector<WarpTrace>(shape_.warps)};
  for (WarpTrace& warp : under_way_[block].warps) warp.touches.reserve(usual_touches_);
  followed_under_way_ += followed;
  empty_queues();
  constant_lines_.clear();
  uniform_lines_.clear();
}

void Recorder::on_block_end(uint64_t block) {
  BlockTrace trace = std::move(under_way_.extract(block).mapped());
  last_block_ = nullptr;
  followed_under_way_ -= trace.followed;
  if (!trace.followed) usual_touches_ = trace.warps.back().touches.size();
  sink_ ? sink_(std::move(trace)) : ended_.push_back(std::move(trace));
}

BlockTrace& Recorder::block_of(const exec::Site& site) {
  if (last_block_ == nullptr || last_block_->index != site.block) {
    last_block_ = &under_way_.at(site.block);
  }
  return *last_block_;
}

const Lowered& Recorder::lowered(const exec::Site& site) {
  const ir::Instruction& instruction = *site.code.instruction;
  if (instruction.function != last_function_) {
    last_function_ = instruction.function;
    last_body_ = &lowering_.of(*last_function_);
  }
  return (*last_body_)[&instruction - last_function_->body.data()];
}

void Recorder::on_instruction(const exec::Executed& executed) {
  BlockTrace& block = block_of(executed.site);
  WarpTrace& warp = block.warps[executed.site.warp];
  warp.executed += executed.count;
  if (!block.followed) return;
  const exec::CodePoint code = executed.site.code;
  if (code != warp.next && !begin_run(block, warp, code)) {
    block.events_lost += executed.count;
    return;
  }
  block.events_kept += executed.count;
  warp.instructions += executed.count;
  warp.runs.back().length += executed.count;
  warp.next.instruction += executed.count;
  const bool parts =
      executed.is_branch && executed.enabled != 0 && executed.enabled != executed.site.lanes;
  if (parts && lowered(executed.site).issue > 0) add_request(warp, executed.site, Need::Parting);
}

void Recorder::on_abnormal_result(const exec::Site& site) {
  BlockTrace& block = block_of(site);
  WarpTrace* const warp = block.followed ? room_for_access(block, site) : nullptr;
  if (warp != nullptr) add_request(*warp, site, Need::SlowPath);
}

void Recorder::on_warp_sync(const exec::WarpSync& sync) {
  if (!sync.site.code.instruction->has(ir::Modifier::Any) ||
      !sync.site.code.instruction->is(ir::Opcode::Match))
    return;
  BlockTrace& block = block_of(sync.site);
  WarpTrace* const warp = block.followed ? room_for_access(block, sync.site) : nullptr;
  if (warp == nullptr) return;
  std::set<uint64_t> values;
  for (const unsigned lane : EachLane(sync.site.lanes)) values.insert(sync.offered[lane]);
  add_request(*warp, sync.site, Need::Matching, values.size());
}

void Recorder::empty_queues() {
  if (std::exchange(longest_queue_, 0) > 0) queues_.clear();
}

// At the caches, what follows a barrier comes after all that went before it.
void Recorder::on_barrier_release(uint64_t block, unsigned /*barrier*/,
                                  std::span<const exec::Mask> /*arrived*/) {
  empty_queues();
  std::vector<WarpTrace>& warps = under_way_.at(block).warps;
  uint32_t turn = 0;
  for (const WarpTrace& warp : warps)
    turn = std::max(turn, warp.turn + (warp.requests_in_turn > 0));
  for (WarpTrace& warp : warps) {
    warp.turn = turn;
    warp.requests_in_turn = 0;
    warp.stored = false;
  }
}

WarpTrace* Recorder::room_for_access(BlockTrace& block, const exec::Site& site) {
  WarpTrace& warp = block.warps[site.warp];
  const bool full = is_full(block, warp);
  if (!block.followed) ++(full ? block.events_lost : block.events_kept);
  return full ? nullptr : &warp;
}

void Recorder::locate(const exec::Access& access, uint64_t base) {
  request_.action = access.action;
  request_.size = access.size;
  request_.lanes = access.site.lanes;
  for (unsigned lane = 0; lane < exec::kWarpSize; ++lane)
    request_.addresses[lane] = base + access.offsets[lane];
}

// The emulator loads a wmma fragment of halves twice over, as PTX holds it, and a transposed one
// element by element. A GPU loads it once, and from shared memory in whole words.
bool Recorder::is_surplus(const exec::Access& access) {
  const ir::Instruction& load = *access.site.code.instruction;
  if (!load.is(ir::Opcode::Wmma) || load.definitions.empty() || access.size > 4) return false;
  const size_t parts = load.definitions.size() * 4 / access.size;
  const size_t part = std::exchange(fragment_part_, (fragment_part_ + 1) % parts);
  const bool twice = load.types.at(0) == ir::Type::F16 && !load.has(ir::Modifier::C);
  return (twice && part >= parts / 2) ||
         (access.shared != nullptr && part % (4 / access.size) != 0);
}

void Recorder::on_access(const exec::Access& access) {
  if (access.bulk && access.shared != nullptr) return;
  BlockTrace& block = block_of(access.site);
  const bool constant = access.allocation && access.allocation->kind == memory::Kind::Constant;
  if (!block.followed && (access.shared != nullptr || constant)) return;
  if (access.shared != nullptr && lowered(access.site).merged_into) return;
  if (is_surplus(access)) return;
  WarpTrace* const warp = room_for_access(block, access.site);
  if (warp == nullptr || access.site.lanes == 0) return;
  if (access.shared != nullptr) return record_shared(access, *warp);
  if (access.bulk) return record_bulk(access, block, *warp);
  if (block.followed) locate(access, access.allocation->address);
  if (!constant) return record_global(access, block, *warp);
  if (lowered(access.site).issue > 0) record_constant(access, *warp);
}

// An address that all lanes have is read through a much smaller cache. A few warps stay in step and
// share what it fetches, but many do not.
void Recorder::record_constant(const exec::Access& access, WarpTrace& warp) {
  const unsigned addresses = profile::different_addresses(request_);
  std::deque<uint64_t>& cache = addresses == 1 ? uniform_lines_ : constant_lines_;
  unsigned misses = 0;
  for (const unsigned lane : EachLane(request_.lanes)) {
    const uint64_t line = request_.addresses[lane] / kConstantLineBytes;
    if (std::ranges::find(cache, line) != cache.end()) continue;
    cache.push_back(line);
    // Until it is full, earlier blocks are taken to have filled it.
    if (cache.size() <= (addresses == 1 ? kUniformLines : kConstantLines)) continue;
    cache.pop_front();
    ++misses;
  }
  add_request(warp, access.site, Need::Constant, addresses, misses);
  const bool crowded = shape_.resident() * shape_.warps > kMostWarpsInStep;
  warp.requests.back().queued = addresses > 1 || crowded ? misses : 0;
}

// A bulk copy goes past L1.
void Recorder::record_bulk(const exec::Access& access, const BlockTrace& block, WarpTrace& warp) {
  const Touch::Kind kind = kind_of(access);
  begin_request(warp, kind);
  const exec::Span span = access.spread.span.moved(access.allocation->address);
  const size_t first = warp.touches.size();
  for (uint64_t at = span.begin / kLineBytes * kLineBytes; at < span.end; at += kLineBytes) {
    Lines line;
    line.add({std::max(at, span.begin), std::min(at + kLineBytes, span.end)});
    line.append_to(warp, kind == Touch::Load ? Touch::LoadPastL1 : kind);
  }
  if (block.followed) add_request(warp, access.site, Need::Bulk, 0, warp.touches.size() - first);
}

void Recorder::record_shared(const exec::Access& access, WarpTrace& warp) {
  const Lowered& machine = lowered(access.site);
  if (access.in_flight) return;
  const uint64_t span = access.spread.span.size();
  const bool in_order = access.spread.dense() || (access.size == 4 && span <= kLineBytes);
  if (in_order && machine.width == 0 && access.action != Action::Atomic) {
    return add_request(warp, access.site, Need::Shared, (span + kLineBytes - 1) / kLineBytes);
  }
  locate(access, access.shared->offset);
  if (machine.width > 0) {
    request_.size = machine.width;
    const uint64_t below = access.shared->offset % machine.width;
    for (uint64_t& address : request_.addresses)
      address = (address - below) & -uint64_t{machine.width};
  }
  if (access.action != Action::Atomic || machine.increments || machine.aggregated) {
    return add_request(warp, access.site, Need::Shared, profile::bank_turns(request_));
  }
  // Lanes at one address take turns too. Only 32-bit integers have atomics of their own.
  const ir::Instruction& atomic = *access.site.code.instruction;
  const unsigned turns = access.size / 4 * most_alike(request_, request_.lanes, [](uint64_t at) {
                           return at % kLineBytes;
                         });
  if (atomic.is(ir::Opcode::Mbarrier)) return add_request(warp, access.site, Need::Shared, 2);
  const bool swaps = atomic.has(ir::Modifier::Cas);
  if (!swaps && (!atomic.is_atomic() || atomic.has(ir::Modifier::Exch) ||
                 (access.size == 4 && !ptx::is_float(atomic.types.at(0))))) {
    return add_request(warp, access.site, Need::Shared, turns);
  }
  const unsigned alike = most_alike(request_, request_.lanes, std::identity());
  if (swaps) {
    // Here warps swap one after another. On a GPU, most of them spoil each other's tries.
    const bool rivals =
        alike > 1 && (machine.one_address || alike < exec::lane_count(request_.lanes));
    const unsigned tries = rivals ? (3 * shape_.warps + 3) / 4 : 1;
    return add_request(warp, access.site, Need::Shared, 2 * turns * tries);
  }
  add_request(warp, access.site, Need::SharedRetried, std::max(turns, 1U), alike);
  // Warps that all have the same address stay in step, so they meet at the next such address too.
  const unsigned before = longest_queue_;
  for (const unsigned lane : EachLane(request_.lanes)) {
    const uint64_t address = machine.one_address ? UINT64_MAX : request_.addresses[lane];
    longest_queue_ = std::max(longest_queue_, ++queues_[address]);
  }
  warp.requests.back().queued = longest_queue_ - before;
}

void Recorder::record_global(const exec::Access& access, const BlockTrace& block, WarpTrace& warp) {
  const Touch::Kind kind = kind_of(access);
  const size_t first = warp.touches.size();
  begin_request(warp, kind);
  if (kind == Touch::Atomic || kind == Touch::FloatAtomic) {
    const exec::Mask lanes = access.site.lanes;
    request_.lanes = lowered(access.site).aggregated ? lanes & -lanes : lanes;
    append_turns(access, request_.lanes, {.kind = kind, .turn = warp.turn}, warp.touches);
    // On a GPU other lanes would try for an extreme. Handovers counts their turns.
    if (loops_.swaps_for_extreme(access.site.code.instruction)) {
      for (Touch& touch : std::span(warp.touches).subspan(first)) touch.amount = 1;
    }
  } else {
    Lines lines;
    access.all_spans([&](exec::Span span) {
      lines.add(span.moved(access.allocation->address));
      return true;
    });
    if (!block.followed && kind == Touch::Load) {
      lines.erase_if([&](const Lines::Line& line) {
        return recent_loads_.is_repeat(line, block.index, warp.turn);
      });
    }
    lines.append_to(warp, kind);
  }
  if (!block.followed) return;

  // L1 has the banks of shared memory, but does not pair lanes. It looks up about 3 lines a turn.
  const size_t touches = warp.touches.size() - first;
  request_.action = Action::Store;
  const unsigned banks = access.spread.dense()
                             ? (access.spread.span.size() + kLineBytes - 1) / kLineBytes
                             : profile::bank_turns(request_);
  const unsigned turns = std::max<unsigned>(banks, (touches * 3 + 9) / 10);
  add_request(warp, access.site, Need::Global, turns, touches);
}

// A line of local memory holds one word of each lane of a warp.
void Recorder::on_local_access(const exec::Access& access) {
  BlockTrace& block = block_of(access.site);
  if (access.site.code.instruction->space() == ir::Space::Param) return;
  if (!block.followed && !shape_.local_fills_l2) return;
  WarpTrace* const warp = room_for_access(block, access.site);
  if (warp == nullptr) return;
  const uint64_t slot = block.index / shape_.sms % shape_.resident() * shape_.sms + block.sm;
  const uint64_t first_line = kLocalLines + ((slot * shape_.warps + access.site.warp) << 18);
  for (unsigned word = 0; word * 4 < access.size; ++word) {
    Lines lines;
    for (const unsigned lane : EachLane(access.site.lanes)) {
      const uint64_t address =
          (first_line + access.offsets[lane] / 4 + word) * kLineBytes + 4 * lane;
      lines.add({address, address + 4});
    }
    const size_t first = warp->touches.size();
    const Touch::Kind kind = access.action == Action::Load ? Touch::Load : Touch::Store;
    begin_request(*warp, kind);
    lines.append_to(*warp, kind);
    const size_t touches = warp->touches.size() - first;
    if (block.followed) add_request(*warp, access.site, Need::Local, (touches + 3) / 4, touches);
  }
}

// An array that the lanes index differently costs a test and a move for each element.
void move_locals_to_registers(BlockTrace& block, size_t bytes) {
  for (WarpTrace& warp : block.warps) {
    std::erase_if(warp.touches, [](const Touch& touch) { return touch.line >= kLocalLines; });
    for (Request& request : warp.requests) {
      if (request.need != Need::Local) continue;
      request.need = Need::Selects;
      request.turns = request.parts > 1 ? bytes / 4 * 3 / 2 : 0;
    }
  }
}

}  // namespace cuemu::timing
