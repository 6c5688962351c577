// Follows the warps of a block through their traces: what they ask of each unit, and how long the
// block would take with an SM to itself.
#pragma once

#include <span>

#include "timing/trace.h"
#include "timing/window.h"

namespace cuemu::timing {

Demand follow_block(const BlockTrace& block, Windows& windows, const Card& card);

// The time of several jobs that share a unit. Alone, each takes `latency`, of which it uses the
// unit for `own`. Together they keep it `busy`. With an `overlap` of 1 the two times add up, and
// the higher it is, the more only the longer one counts.
double together(double latency, double busy, double own, double overlap);

// Units work side by side, but never perfectly: two that are equally busy take 26% longer than one.
double side_by_side(std::span<const double> times);

// What the busiest scheduler gets of the work of so many warps.
double scheduler_share(unsigned warps);

}  // namespace cuemu::timing
