#include "launcher/compile.h"

#include <wordexp.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <vector>

#include "launcher/child.h"
#include "launcher/options.h"

namespace cuemu::launcher {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

fs::path find_nvcc() {
  if (const char* toolkit = std::getenv("CUDA_PATH"); toolkit && *toolkit) {
    fs::path nvcc = fs::path(toolkit) / "bin" / "nvcc";
    if (!fs::exists(nvcc)) throw Stop("CUDA_PATH is set, but there is no " + nvcc.string());
    return nvcc;
  }
  if (const auto nvcc = find_on_path("nvcc")) return *nvcc;
  if (fs::exists(CUEMU_NVCC)) return CUEMU_NVCC;
  throw Stop("cannot find nvcc: put it on PATH, or set CUDA_PATH to the CUDA toolkit");
}

// Split as a shell would, quotes and all, but with no commands run.
Words extra_flags() {
  const char* text = std::getenv("EXTRA_NVCCFLAGS");
  wordexp_t split = {};
  if (wordexp(text ? text : "", &split, WRDE_NOCMD) != 0) {
    throw Stop(std::string("cannot split EXTRA_NVCCFLAGS into words: ") + text);
  }
  Words words(split.we_wordv, split.we_wordv + split.we_wordc);
  wordfree(&split);
  return words;
}

bool chooses_architecture(const Words& flags) {
  for (const std::string& flag : flags) {
    for (const char* start : {"-arch", "--gpu-architecture", "-gencode", "--generate-code"}) {
      if (flag.starts_with(start)) return true;
    }
  }
  return false;
}

// nvcc hands names to a shell in double quotes, where these keep their meaning.
bool confuses_nvcc(const fs::path& path) {
  return path.string().find_first_of("$`\"\\,\n") != std::string::npos;
}

// Such a file is compiled through one with a plain name, and keeps its own in all messages.
fs::path with_plain_name(const fs::path& source, const fs::path& folder) {
  const std::string full = fs::absolute(source);
  if (!confuses_nvcc(source)) return source.string().starts_with('-') ? "." / source : source;
  const bool has_quote = full.find('"') != std::string::npos;
  fs::path plain = folder / ("source" + source.extension().string());
  std::ofstream(plain) << "#include " << (has_quote ? '<' : '"') << full << (has_quote ? '>' : '"')
                       << '\n';
  return plain;
}

// A library is kept only if the program calls it: a closed one, so as to be refused by name. The
// emulator comes last, to give only the Driver API.
Words link_flags(const fs::path& nvcc, const fs::path& folder) {
  Words flags = {"-cudart=shared", "-Xlinker=--as-needed", "-lcudart"};
  const fs::path toolkit = fs::canonical(nvcc).parent_path().parent_path();
  for (const char* name : {"lib64", "lib"}) {
    const fs::path libraries = toolkit / name;
    if (!fs::exists(libraries / "libcudart.so")) continue;
    const std::string plain = folder / "toolkit";  // nvcc splits -Xlinker at spaces and commas
    fs::create_directory_symlink(libraries, plain);
    flags.insert(flags.end(), {"-L" + plain, "-Xlinker=--disable-new-dtags,-rpath," + plain});
    for (const std::string library : {"nvrtc", "cublas", "cudnn", "cufft", "curand", "cusparse"}) {
      if (fs::exists(libraries / ("lib" + library + ".so"))) flags.push_back("-l" + library);
    }
    break;
  }
  flags.insert(flags.end(), {"-L" + (folder / "lib").string(), "-lcuemu"});
  return flags;
}

}  // namespace

bool is_source(const fs::path& file) {
  return file.extension() == ".cu" || file.extension() == ".cpp";
}

ScratchFolder::ScratchFolder() {
  std::string name = fs::temp_directory_path() / "cuemu-XXXXXX";
  if (!mkdtemp(name.data())) throw Stop("cannot make " + name + ": " + std::strerror(errno));
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path compile(const fs::path& source, const fs::path& folder, const fs::path& libraries) {
  const fs::path nvcc = find_nvcc();
  const Words extra = extra_flags();
  fs::path program = folder / "bin" / (confuses_nvcc(source.stem()) ? "program" : source.stem());
  fs::create_directory(program.parent_path());
  fs::create_directory_symlink(libraries, folder / "lib");

  Words command = {nvcc,
                   "-std=c++17",
                   "-O2",
                   "-g",
                   "-lineinfo",
                   "-Xfatbin=-compress=false",
                   "-I" + (folder / "lib" / "include").string(),
                   with_plain_name(source, folder),
                   "-o",
                   program};
  if (!chooses_architecture(extra)) command.emplace_back("-arch=compute_80");
  if (const char* compiler = std::getenv("HOST_COMPILER"); compiler && *compiler) {
    command.insert(command.end(), {"-ccbin", compiler});
  }
  for (const Words& flags : {link_flags(nvcc, folder), extra}) {
    command.insert(command.end(), flags.begin(), flags.end());
  }

  // What the user preloads is meant for the program. nvcc crashes under a sanitizer's library.
  command.insert(command.begin(), {"/usr/bin/env", "-u", "LD_PRELOAD"});
  const Ending ending = run_child(command);
  if (ending.signal != 0) throw Stop("nvcc was stopped", ending.status);
  if (ending.status != 0) throw Stop(source.string() + " did not compile");
  return program;
}

}  // namespace cuemu::launcher
