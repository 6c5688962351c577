// Compiling a source file with the flags that the emulator needs.
#pragma once

#include <filesystem>

namespace cuemu::launcher {

bool is_source(const std::filesystem::path& file);

// A folder that goes, with all that is in it, when this does.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// Returns the program, which is in `folder`. Throws Stop.
std::filesystem::path compile(const std::filesystem::path& source,
                              const std::filesystem::path& folder,
                              const std::filesystem::path& libraries);

}  // namespace cuemu::launcher
