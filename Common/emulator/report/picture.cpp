#include "report/picture.h"

#include <algorithm>
#include <bit>
#include <set>

#include "report/wording.h"

namespace cuemu::report {
namespace {

using exec::EachLane;
using exec::kWarpSize;

// In the units of the picture.
constexpr unsigned kLeft = 52;  // room for the rows' labels
constexpr unsigned kCell = 22;
constexpr unsigned kWidth = kCell * kWarpSize;
constexpr unsigned kBoxHeight = 18;
constexpr unsigned kMemoryTop = 58;
constexpr unsigned kWidestSector = 176;
constexpr unsigned kStackHeight = 64;

std::string box(std::string_view style, unsigned x, unsigned y, unsigned width, unsigned height) {
  return cat("<rect class='", style, "' x='", x, "' y='", y, "' width='", width, "' height='",
             height, "'/>");
}

std::string label(unsigned x, unsigned top, const std::string& text) {
  return cat("<text x='", x, "' y='", top + 13, "'>", text, "</text>");
}

unsigned cell_left(unsigned cell) { return kLeft + cell * kCell; }

std::string numbered_cell(std::string_view style, unsigned cell, unsigned top) {
  return box(style, cell_left(cell) + 1, top, kCell - 2, kBoxHeight) +
         label(cell_left(cell) + kCell / 2, top, cat(cell));
}

std::string wire(unsigned lane, unsigned to_x) {
  return cat("<line x1='", cell_left(lane) + kCell / 2, "' y1='", kBoxHeight, "' x2='", to_x,
             "' y2='", kMemoryTop, "'/>");
}

// The different pieces of memory, each `unit` bytes long, that the request touches.
std::set<uint64_t> touched(const Request& request, unsigned unit) {
  std::set<uint64_t> pieces;
  for (const unsigned lane : EachLane(request.lanes)) {
    const uint64_t address = request.addresses[lane];
    for (uint64_t piece = address / unit; piece * unit < address + request.size; ++piece) {
      pieces.insert(piece);
    }
  }
  return pieces;
}

struct Drawing {
  std::string shapes;
  unsigned height = 0;
};

// The sectors stand side by side, with a wider gap wherever untouched ones lie between them.
Drawing draw_sectors(const Request& request) {
  const std::set<uint64_t> sectors = touched(request, kSectorBytes);
  const unsigned pitch = std::min<unsigned>(kWidth / sectors.size(), kWidestSector);
  const unsigned width = pitch - 6;
  std::string shapes = label(kLeft / 2, kMemoryTop, "sectors");
  std::map<uint64_t, unsigned> left_of;
  unsigned x = kLeft;
  for (const uint64_t sector : sectors) {
    if (!left_of.empty()) x += sectors.contains(sector - 1) ? width : pitch;
    left_of[sector] = x;
    shapes += box("sector", x, kMemoryTop, width, kBoxHeight);
  }
  for (const unsigned lane : EachLane(request.lanes)) {
    const uint64_t address = request.addresses[lane];
    const unsigned left =
        left_of[address / kSectorBytes] + address % kSectorBytes * width / kSectorBytes;
    const unsigned used = std::max(1U, std::min(request.size, kSectorBytes) * width / kSectorBytes);
    shapes += box("used", left, kMemoryTop + 2, used, kBoxHeight - 4) + wire(lane, left + used / 2);
  }
  return {shapes, kMemoryTop + kBoxHeight};
}

// Under each bank hang the different words that it must deliver.
Drawing draw_banks(const Request& request) {
  std::array<unsigned, kBanks> words{};
  for (const uint64_t word : touched(request, kBankBytes)) ++words.at(word % kBanks);
  const unsigned deepest = std::ranges::max(words);
  const unsigned step = std::clamp(kStackHeight / deepest, 2U, 8U);
  const unsigned stack_top = kMemoryTop + kBoxHeight + 2;

  std::string shapes = label(kLeft / 2, kMemoryTop, "banks");
  for (unsigned bank = 0; bank < kBanks; ++bank) {
    shapes += numbered_cell(words[bank] == 0 ? "idle" : "bank", bank, kMemoryTop);
    for (unsigned word = 0; word < words[bank]; ++word) {
      shapes += box(request.cost > 0 && word > 0 ? "clash" : "used", cell_left(bank) + 1,
                    stack_top + word * step, kCell - 2, step - 1);
    }
  }
  for (const unsigned lane : EachLane(request.lanes)) {
    shapes += wire(lane, cell_left(request.addresses[lane] / kBankBytes % kBanks) + kCell / 2);
  }
  return {shapes, stack_top + deepest * step};
}

std::string caption(const Request& request) {
  constexpr std::array kActions{"load", "store", "atomic"};
  const std::string what = cat(kActions.at(static_cast<size_t>(request.action)), ", ",
                               counted(std::popcount(request.lanes), "lane"), " of ",
                               counted(request.size, "byte"), ": ");
  if (request.space == ptx::Space::Const) {
    return cat("Constant ", what, request.cost, request.cost == 1 ? " address" : " addresses");
  }
  if (request.space == ptx::Space::Shared) {
    return cat("Shared ", what, counted(request.cost, "bank conflict"));
  }
  return cat("Global ", what, counted(request.cost, "sector"), ", ", touched(request, 1).size(),
             " of ", request.cost * kSectorBytes, " bytes used");
}

}  // namespace

bool is_wasteful(const Request& request) {
  if (request.space == ptx::Space::Shared) return request.cost > 0;
  if (request.space == ptx::Space::Const) return request.cost > 1;
  return touched(request, 1).size() <= size_t{request.cost - 1} * kSectorBytes;
}

std::string to_figure(const Request& request) {
  const Drawing memory =
      request.space == ptx::Space::Shared ? draw_banks(request) : draw_sectors(request);
  std::string lanes = label(kLeft / 2, 0, "lanes");
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    lanes += numbered_cell((request.lanes >> lane & 1) != 0 ? "lane" : "idle", lane, 0);
  }
  const std::string text = caption(request);
  return cat("<figure><figcaption", is_wasteful(request) ? " class='costly'>" : ">", text,
             "</figcaption><svg role='img' aria-label='", text, "' viewBox='0 -1 ",
             kLeft + kWidth + 1, " ", memory.height + 2, "'>", lanes, memory.shapes,
             "</svg></figure>");
}

}  // namespace cuemu::report
