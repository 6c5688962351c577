#include "timing/assembler.h"

#include <charconv>

#include "host/command.h"
#include "report/wording.h"

namespace cuemu::timing {
namespace {

// The number that stands before these words, or 0.
unsigned number_before(std::string_view text, std::string_view words) {
  const size_t end = text.rfind(words);
  if (end == text.npos || end == 0) return 0;
  unsigned number = 0;
  std::from_chars(text.data() + text.rfind(' ', end - 1) + 1, text.data() + end, number);
  return number;
}

}  // namespace

Resources assemble(const exec::Kernel& kernel, const std::string& ptxas, int architecture) {
  // The suffix admits the instructions that only this architecture has.
  const std::string target = report::cat("sm_", architecture, architecture >= 90 ? "a" : "");
  const std::string text = host::output_of(
      {ptxas, "--verbose", "--gpu-name", target, "--entry", std::string(kernel.function->name),
       "--output-file", "/dev/null", "/dev/stdin"},
      kernel.module->text);
  // The functions that it calls are described after it.
  const std::string_view of_kernel = std::string_view(text).substr(0, text.rfind(" registers"));
  return {number_before(text, " registers"), number_before(of_kernel, " bytes spill stores"),
          of_kernel.find(" 0 bytes stack frame") == text.npos};
}

}  // namespace cuemu::timing
