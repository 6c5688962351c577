// Runs every TEST, or those whose "file:name" holds the argument. A "file:name" in full runs one.

#include <cstdio>
#include <exception>
#include <string>

#include "unit.h"

namespace {

// Empty if the test passes.
std::string failure_of(const unit::Test& test) {
  try {
    test.body();
    return "";
  } catch (const unit::Failure& failure) {
    return failure.message;
  } catch (const std::exception& error) {
    return std::string("threw: ") + error.what();
  } catch (...) {
    return "threw something that is no std::exception";
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string wanted = argc > 1 ? argv[1] : "";
  const bool in_full = wanted.find(':') != std::string::npos;
  int passed = 0;
  int failed = 0;
  for (const unit::Test& test : unit::all_tests()) {
    const std::string name = std::string(test.file) + ":" + test.name;
    if (in_full ? !name.ends_with(wanted) : name.find(wanted) == std::string::npos) continue;
    const std::string failure = failure_of(test);
    if (!failure.empty()) std::printf("FAIL %s\n  %s\n", name.c_str(), failure.c_str());
    ++(failure.empty() ? passed : failed);
  }
  std::printf("%d passed, %d failed\n", passed, failed);
  return passed > 0 && failed == 0 ? 0 : 1;
}
