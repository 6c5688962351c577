#include "exec/site.h"

namespace cuemu::exec {

std::string to_string(Dim3 index) {
  return "(" + std::to_string(index.x) + "," + std::to_string(index.y) + "," +
         std::to_string(index.z) + ")";
}

std::vector<SourceLine> source_lines(CodePoint point) {
  std::vector<SourceLine> lines;
  for (const CodePoint* call = &point; call && call->instruction; call = call->caller) {
    for (const ptx::Location* at = call->instruction->location; at; at = at->inlined_at) {
      if (at->line != 0) lines.push_back({*at->file, at->line});
    }
  }
  return lines;
}

}  // namespace cuemu::exec
