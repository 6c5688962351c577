#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cuemu::launcher {

// The shared libraries that a program names. None for a script, or a file that is not 64-bit ELF.
std::vector<std::string> needed_libraries(const std::filesystem::path& program);

}  // namespace cuemu::launcher
