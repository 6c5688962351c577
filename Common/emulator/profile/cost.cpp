#include "profile/cost.h"

#include <algorithm>

namespace cuemu::profile {
namespace {

using exec::EachLane;
using exec::kWarpSize;
using exec::Mask;
using report::kBankBytes;
using report::kBanks;
using report::Request;

// The different pieces of memory, each `unit` bytes long, in which some lanes' accesses begin.
class Pieces {
 public:
  Pieces(const Request& request, Mask lanes, unsigned unit) {
    for (const unsigned lane : EachLane(lanes)) pieces_[count_++] = request.addresses[lane] / unit;
    uint64_t* const first = pieces_.data();
    if (!std::is_sorted(first, first + count_)) std::sort(first, first + count_);
    count_ = std::unique(first, first + count_) - first;
  }

  unsigned count() const { return count_; }
  const uint64_t* begin() const { return pieces_.data(); }
  const uint64_t* end() const { return pieces_.data() + count_; }

 private:
  std::array<uint64_t, kWarpSize> pieces_{};
  unsigned count_ = 0;
};

// Accesses are aligned, so two wide ones meet in all of their banks or in none.
unsigned conflicts_among(const Request& request, Mask lanes) {
  std::array<unsigned, kBanks> words{};
  unsigned turns = 1;
  for (const uint64_t word : Pieces(request, lanes, kBankBytes)) {
    turns = std::max(turns, ++words[word % kBanks]);
  }
  return turns - 1;
}

// Whether no lane wants another address than the lane whose number differs by this bit.
bool paired(const Request& request, unsigned bit) {
  for (const unsigned lane : EachLane(request.lanes)) {
    const unsigned partner = lane ^ bit;
    const bool active = (request.lanes >> partner & 1) != 0;
    if (active && request.addresses[partner] != request.addresses[lane]) return false;
  }
  return true;
}

// The banks deliver 128 bytes a turn, so a wide request is served a half or a quarter of a warp at
// a time. A load whose lanes come in pairs that share an address is served twice as many at a time.
unsigned lanes_served_together(const Request& request) {
  const unsigned lanes = kBanks * kBankBytes / request.size;
  if (lanes >= kWarpSize) return kWarpSize;
  const bool doubled =
      request.action == exec::Action::Load && (paired(request, 1) || paired(request, 2));
  return doubled ? 2 * lanes : lanes;
}

}  // namespace

unsigned sectors(const Request& request) {
  return Pieces(request, request.lanes, report::kSectorBytes).count();
}

unsigned bank_conflicts(const Request& request) {
  const unsigned together = lanes_served_together(request);
  const Mask group = exec::kAllLanes >> (kWarpSize - together);
  unsigned conflicts = 0;
  for (unsigned first = 0; first < kWarpSize; first += together) {
    conflicts += conflicts_among(request, request.lanes & group << first);
  }
  return conflicts;
}

unsigned different_addresses(const Request& request) {
  return Pieces(request, request.lanes, 1).count();
}

}  // namespace cuemu::profile
