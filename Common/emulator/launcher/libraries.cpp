#include "launcher/libraries.h"

#include <elf.h>

#include <cstring>
#include <fstream>

namespace cuemu::launcher {
namespace {

// All zeros, past the end of the file.
template <class T>
T read_at(std::ifstream& file, uint64_t offset) {
  T value = {};
  file.seekg(static_cast<std::streamoff>(offset));
  return file.read(reinterpret_cast<char*>(&value), sizeof value) ? value : T{};
}

}  // namespace

std::vector<std::string> needed_libraries(const std::filesystem::path& program) {
  std::ifstream file(program, std::ios::binary);
  const auto header = read_at<Elf64_Ehdr>(file, 0);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64) {
    return {};
  }
  const auto section = [&](size_t index) {
    return read_at<Elf64_Shdr>(file, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  std::vector<std::string> names;
  for (size_t i = 0; i < header.e_shnum; ++i) {
    const Elf64_Shdr dynamic = section(i);
    if (dynamic.sh_type != SHT_DYNAMIC) continue;
    const uint64_t strings = section(dynamic.sh_link).sh_offset;
    for (uint64_t at = dynamic.sh_offset;; at += sizeof(Elf64_Dyn)) {
      const auto entry = read_at<Elf64_Dyn>(file, at);
      if (entry.d_tag == DT_NULL) break;
      if (entry.d_tag != DT_NEEDED) continue;
      file.seekg(static_cast<std::streamoff>(strings + entry.d_un.d_val));
      std::getline(file, names.emplace_back(), '\0');
    }
  }
  return names;
}

}  // namespace cuemu::launcher
