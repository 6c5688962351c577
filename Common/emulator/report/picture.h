// Draws where the lanes of one warp land in memory.
#pragma once

#include <string>

#include "report/counts.h"

namespace cuemu::report {

// Whether the request takes more sectors or turns than its bytes need.
bool is_wasteful(const Request& request);

// An HTML figure: a caption and an SVG picture, coloured by the page's style sheet.
std::string to_figure(const Request& request);

}  // namespace cuemu::report
