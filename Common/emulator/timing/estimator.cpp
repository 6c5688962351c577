#include "timing/estimator.h"

#include <cstdio>
#include <cstring>
#include <utility>

#include "report/wording.h"
#include "timing/driver_calls.h"
#include "timing/handovers.h"
#include "timing/model.h"
#include "timing/pauses.h"
#include "timing/recorder.h"

namespace cuemu::timing {
namespace {

constexpr size_t kRangesRemembered = 8;
// In entries of traces. A larger wave is played in parts.
constexpr size_t kLargestWave = size_t{7} << 20;

// By the parameters of a launch.
std::vector<memory::AllocationRef> pointed_into(const device::Operation& operation,
                                                const memory::Memory& memory) {
  std::vector<memory::AllocationRef> allocations;
  const auto* launch = std::get_if<exec::Launch>(&operation.work);
  for (size_t at = 0; launch && at + 8 <= launch->parameters.size(); at += 8) {
    uint64_t word = 0;
    std::memcpy(&word, &launch->parameters[at], sizeof word);
    if (memory::AllocationRef found = memory.find(word)) allocations.push_back(std::move(found));
  }
  return allocations;
}

}  // namespace

// One launch. It gathers the blocks of each wave, and gives them to the models.
class Estimator::Watch {
 public:
  Watch(const exec::Launch& launch, std::shared_future<Resources> resources, const Card& card,
        Lowering& lowering, const SteeredLoops& loops)
      : shape(launch, {}, card),
        recorder(shape, lowering, loops, [this](BlockTrace block) { add_block(std::move(block)); }),
        handovers(loops, card),
        pauses(loops),
        launch_(launch),
        card_(card),
        awaited_(std::move(resources)) {}

  void finish() {
    if (awaited_.valid()) take_registers();
    play_wave();
    const Waiting waiting =
        std::ranges::max({handovers.longest(), pauses.total(shape, card_), calls.total(card_)}, {},
                         &Waiting::cycles);
    if (cold) cold->finish(waiting, handovers.drew_work());
    if (warm) warm->finish(waiting, handovers.drew_work());
  }

  Shape shape;
  Recorder recorder;
  Handovers handovers;
  Pauses pauses;
  DriverCalls calls;
  std::optional<Cache> cold_l2;
  std::optional<Model> cold;
  std::optional<Model> warm;

 private:
  void add_block(BlockTrace block) {
    if (bytes_in_registers_ > 0) move_locals_to_registers(block, bytes_in_registers_);
    for (const WarpTrace& warp : block.warps) entries_ += warp.entries();
    wave_.push_back(std::move(block));
    if (wave_.size() < shape.wave() && entries_ <= kLargestWave) return;
    awaited_.valid() ? take_registers() : play_wave();
  }

  // ptxas runs beside the first blocks. Its answer may make the waves smaller.
  void take_registers() {
    const Resources resources = std::exchange(awaited_, {}).get();
    shape = Shape(launch_, resources, card_);
    if (!resources.has_frame) bytes_in_registers_ = launch_.kernel->local_bytes;
    entries_ = 0;
    for (BlockTrace& block : std::exchange(wave_, {})) add_block(std::move(block));
  }

  void play_wave() {
    handovers.end_wave();
    if (cold) cold->add_wave(wave_);
    if (warm) warm->add_wave(wave_);
    wave_.clear();
    entries_ = 0;
  }

  const exec::Launch& launch_;
  const Card& card_;
  std::shared_future<Resources> awaited_;
  std::vector<BlockTrace> wave_;
  size_t entries_ = 0;
  size_t bytes_in_registers_ = 0;
};

Estimator::Estimator(const device::Settings& settings, const memory::Memory& memory)
    : settings_(settings),
      memory_(memory),
      card_(card_for(settings.gpu.name, settings.multiprocessors)),
      lowering_(card_) {
  if (!settings.html.empty()) timeline_.emplace(card_);
}

Estimator::~Estimator() = default;

void Estimator::on_enqueue(const device::Operation& operation) {
  const auto* marker = std::get_if<device::Marker>(&operation.work);
  if (marker && marker->timed && !timeline_) timeline_.emplace(card_);
  if (timeline_) timeline_->on_enqueue(operation);
}

void Estimator::on_begin(const device::Operation& operation,
                         std::vector<exec::Observer*>& observers) {
  const auto* launch = std::get_if<exec::Launch>(&operation.work);
  const bool on_clock = launch && timeline_ && timeline_->holds(operation);
  if (on_clock) {
    for (const memory::AllocationRef& allocation : pointed_into(operation, memory_))
      timed_managed_memory_ |= allocation->kind == memory::Kind::Managed;
  } else {
    note_untimed(operation);
  }
  if (launch && launch->stands_in_for) {
    if (on_clock) timeline_->set_duration(operation, roofline_time(*launch->stands_in_for), 1);
    return;
  }
  const bool profiled = launch && (settings_.profile || !settings_.html.empty());
  if (!profiled && !on_clock) return;

  // ptxas is slow, and with one block on each SM it matters only for what is in local memory.
  const bool needs_registers =
      profiled || launch->grid.count() > card_.sms || launch->kernel->local_bytes > 0;
  std::shared_future<Resources> resources;
  if (needs_registers) resources = resources_of(*launch->kernel);
  const auto [known, added] = loops_.try_emplace(launch->kernel->code);
  SteeredLoops& loops = known->second;
  if (added) loops = find_steered_loops(*launch->kernel->code);
  auto& watch = watches_[&operation] =
      std::make_unique<Watch>(*launch, resources, card_, lowering_, loops);
  if (on_clock) watch->warm.emplace(card_, watch->shape, lowering_, warm_l2(operation.device));
  if (profiled) {
    watch->cold_l2 = spare_l2_ ? std::exchange(spare_l2_, {}) : Cache(card_.l2_bytes);
    watch->cold_l2->clear();
    watch->cold.emplace(card_, watch->shape, lowering_, *watch->cold_l2);
  }
  observers.push_back(&watch->recorder);
  if (!loops.polls.empty() || !loops.draws.empty()) observers.push_back(&watch->handovers);
  if (!loops.pauses.empty()) observers.push_back(&watch->pauses);
  if (calls_the_driver(*launch->kernel->code)) observers.push_back(&watch->calls);
}

void Estimator::on_end(const device::Operation& operation) {
  const auto ended = watches_.extract(&operation);
  if (ended.empty()) return;
  Watch& watch = *ended.mapped();
  watch.finish();
  if (watch.warm) {
    timeline_->set_duration(operation, watch.warm->running_microseconds(),
                            watch.warm->share_of_card());
  }
  if (watch.cold) {
    const std::string name(std::get<exec::Launch>(operation.work).kernel->function->name);
    estimates_[name] += watch.cold->estimate();
    spare_l2_ = std::move(watch.cold_l2);
  }
}

void Estimator::on_host_wait(const device::Clock& clock) {
  if (timeline_) timeline_->on_host_wait(&clock);
}

// A copy leaves its target in L2. A kernel is taken to leave all that its parameters point into.
void Estimator::note_untimed(const device::Operation& operation) {
  const auto note = [&](const memory::AllocationRef& allocation, uint64_t address, uint64_t bytes,
                        bool dirty) {
    if (!allocation || allocation->kind == memory::Kind::Pinned) return;
    std::erase_if(lately_used_, [&](const Range& range) { return range.address == address; });
    lately_used_.push_back({allocation->device, address, bytes, dirty});
    if (lately_used_.size() > kRangesRemembered) lately_used_.pop_front();
  };
  const auto note_target = [&](const device::Region& to, device::Extent extent) {
    note(to.allocation, to.address,
         to.row(extent.height - 1, extent.depth - 1) + extent.width - to.address, true);
  };
  if (const auto* copy = std::get_if<device::Copy>(&operation.work))
    note_target(copy->to, copy->extent);
  if (const auto* fill = std::get_if<device::Fill>(&operation.work))
    note_target(fill->to, fill->extent);
  for (const memory::AllocationRef& allocation : pointed_into(operation, memory_))
    note(allocation, allocation->address, allocation->size, false);
}

Cache& Estimator::warm_l2(int device) {
  const auto l2_of = [&](int which) -> Cache& {
    return warm_l2_.try_emplace(which, card_.l2_bytes).first->second;
  };
  for (const Range& range : std::exchange(lately_used_, {})) {
    warm(l2_of(range.device), range.address, range.bytes, range.dirty, card_);
  }
  return l2_of(device);
}

std::shared_future<Resources> Estimator::resources_of(const exec::Kernel& kernel) {
  const auto [known, added] = resources_.try_emplace(kernel.function);
  if (added)
    known->second = std::async(assemble, std::cref(kernel), settings_.ptxas, card_.architecture);
  return known->second;
}

std::optional<double> Estimator::seconds_between(const device::Operation& start,
                                                 const device::Operation& stop) {
  const std::optional<double> microseconds = timeline_->between(start, stop);
  if (!microseconds) return std::nullopt;
  if (!std::exchange(has_said_so_, true)) {
    const std::string note = report::cat("cuemu: times between events are estimates for the ",
                                         card_.name, ", not measurements\n");
    std::fputs(note.c_str(), stderr);
  }
  if (timed_managed_memory_ && !std::exchange(has_spoken_of_migration_, true)) {
    std::fputs("cuemu: they leave out the migration of managed memory, which can cost far more\n",
               stderr);
  }
  return *microseconds / 1e6;
}

report::Estimate Estimator::estimate_of(std::string_view kernel) const {
  const auto found = estimates_.find(kernel);
  return found == estimates_.end() ? report::Estimate{} : found->second;
}

report::Peaks Estimator::peaks() const {
  const auto gigaflops = [&](double products, Cost cost) {
    return 2 * products / cost.cycles * kSchedulers * card_.sms * card_.gigahertz;
  };
  return {card_.name, card_.dram_gigabytes, gigaflops(exec::kWarpSize, card_.fp32),
          gigaflops(exec::kWarpSize, card_.fp64),
          gigaflops(16 * 16 * 16, card_.architecture >= 90 ? Cost{kWgmmaCycles} : card_.matrix)};
}

double Estimator::roofline_time(const exec::LibraryWork& work) const {
  const auto [card, gigabytes, fp32, fp64, matrix] = peaks();
  const double gigaflops = std::array{fp32, fp64, matrix}[static_cast<size_t>(work.unit)];
  return std::max(work.bytes / gigabytes, work.flops / gigaflops) / 1000;
}

report::Timeline Estimator::timeline() {
  if (!timeline_) return {};
  timeline_->on_host_wait(nullptr);
  return timeline_->drawing();
}

}  // namespace cuemu::timing
