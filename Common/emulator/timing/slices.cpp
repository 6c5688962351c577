#include "timing/slices.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "report/counts.h"
#include "timing/units.h"

namespace cuemu::timing {
namespace {

constexpr size_t kPlaces = 1 << 14;
// The next wave starts when so much of this one's longest queue has been served.
constexpr double kServedInAWave = 0.8;

}  // namespace

void append_turns(const exec::Access& access, exec::Mask lanes, Touch pattern,
                  std::vector<Touch>& touches) {
  std::array<uint64_t, exec::kWarpSize> sorted{};
  unsigned count = 0;
  for (const unsigned lane : exec::EachLane(lanes))
    sorted[count++] = access.allocation->address + access.offsets[lane];
  std::sort(sorted.begin(), sorted.begin() + count);
  for (unsigned i = 0, alike = 0; i < count; ++i) {
    const uint64_t sector = sorted[i] / report::kSectorBytes;
    if (i == 0 || sorted[i - 1] / report::kSectorBytes != sector) {
      pattern.line = sector / 4;
      pattern.sectors = 1U << sector % 4;
      touches.push_back(pattern);
    }
    alike = i > 0 && sorted[i] == sorted[i - 1] ? alike + 1 : 1;
    touches.back().amount = std::max<unsigned>(touches.back().amount, alike);
  }
}

// Each KiB is spread over two slices of L2, in pieces of 256 bytes.
void Slices::add(const Touch& touch, double turns) {
  places_.resize(kPlaces);
  const uint64_t slice = touch.line / 8 * 2 + touch.line / 2 % 2;
  const size_t place = (slice + scatter(slice / kPlaces)) % kPlaces;
  places_[place].turns += turns;
  turns_ += turns;
  if (touch.kind != Touch::FloatAtomic) return;
  sectors_.resize(kPlaces);
  Sector& sector = sectors_[scatter(uint64_t{touch.line} * 16 + touch.sectors) % kPlaces];
  if (turns >= sector.float_turns) sector.place = place;
  sector.float_turns += turns;
}

// A slice does one turn at a time. A floating-point addition takes longer after another to the same
// sector, which is a little less likely than that sector's share of the turns.
void Slices::end_wave() {
  if (turns_ == 0) return;
  for (const auto& [turns, at] : sectors_) {
    if (turns == 0) continue;
    const double after_its_own = std::pow(std::min(1.0, turns / places_[at].turns), 1.35);
    places_[at].cycles += turns * after_its_own * (card_.atomic_float_turn - card_.atomic_turn);
  }
  sectors_.clear();
  for (Place& place : places_) place.cycles += std::exchange(place.turns, 0) * card_.atomic_turn;
  const double longest = std::ranges::max(places_, {}, &Place::cycles).cycles;
  // Places fall on slices as if by chance, so the busiest slice has more than its share.
  const double share = std::exchange(turns_, 0) * card_.atomic_turn / card_.l2_slices;
  const double served = kServedInAWave * longest;
  const double cycles = std::max(served, share + std::sqrt(2 * share * served));
  for (Place& place : places_) place.cycles = std::max(0.0, place.cycles - cycles);
  cycles_ += cycles;
  left_over_ = std::max(0.0, longest - cycles);
}

}  // namespace cuemu::timing
