#include "report/host_place.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <map>
#include <mutex>
#include <sstream>

#include "report/wording.h"

namespace cuemu::report {
namespace {

struct Frame {
  std::string function;
  Place place;
};

// The environment is left empty, so that the tool does not load the emulator too.
std::string output_of(std::vector<std::string> command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::array<char*, 1> environment{};

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const bool started = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(),
                                    environment.data()) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  std::string output;
  std::array<char, 4096> buffer{};
  for (ssize_t got = 0; (got = read(ends[0], buffer.data(), buffer.size())) > 0;) {
    output.append(buffer.data(), got);
  }
  close(ends[0]);
  if (started) waitpid(child, nullptr, 0);
  return output;
}

// In a template or an inline function, addr2line 2.40 names nvcc's temporary file, such as
// tmpxft_0a_00-6_sum.cudafe1.cpp, beside the right line of sum.cu. readelf has the true path.
std::string true_source(const std::string& program, const std::string& file) {
  constexpr std::string_view kTemporary = ".cudafe1.cpp";
  if (!file.ends_with(kTemporary)) return file;
  const size_t stem = file.find('_', file.find('-', file.rfind('/'))) + 1;
  const std::string name =
      cat("/", file.substr(stem, file.size() - kTemporary.size() - stem), ".cu:");
  std::istringstream table(output_of({"readelf", "--wide", "--debug-dump=decodedline", program}));
  for (std::string line; std::getline(table, line);) {
    if (line.ends_with(name) && !line.starts_with("CU: ")) return line.substr(0, line.size() - 1);
  }
  return name.substr(1, name.size() - 2);
}

// One return address stands for several frames where functions were inlined.
std::vector<Frame> look_up(void* return_address) {
  Dl_info symbol{};
  link_map* object = nullptr;
  if (dladdr1(return_address, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) {
    return {};
  }
  // A build of the emulator with debug information has lines too, but they are not the learner's.
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&look_up), &own);
  if (symbol.dli_fbase == own.dli_fbase) return {};
  const std::string file =
      *object->l_name != '\0' ? object->l_name : cat("/proc/", getpid(), "/exe");
  if (file.starts_with("/lib") || file.starts_with("/usr/lib")) return {};
  const uint64_t call = reinterpret_cast<uint64_t>(return_address) - 1 - object->l_addr;
  std::istringstream answer(output_of({"addr2line", "-Cfi", "-e", file, hex(call)}));

  std::vector<Frame> frames;
  for (std::string function, where;
       std::getline(answer, function) && std::getline(answer, where);) {
    const size_t colon = where.rfind(':');
    Place place{true_source(file, where.substr(0, colon))};
    std::from_chars(where.data() + colon + 1, where.data() + where.size(), place.line);
    frames.push_back({function, place});
  }
  return frames;
}

const std::vector<Frame>& frames_at(void* return_address) {
  // Never destroyed: the last findings are worded after the program's destructors have run.
  static auto& known = *new std::map<void*, std::vector<Frame>>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = known.try_emplace(return_address);
  if (is_new) entry->second = look_up(return_address);
  return entry->second;
}

// "void filters::blur<3>(float*)" gives "blur".
std::string_view bare_name(std::string_view function) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)";
  const size_t anonymous = function.find(kAnonymous);
  if (anonymous < function.find('<')) function.remove_prefix(anonymous + kAnonymous.size());
  function = function.substr(0, function.find_first_of("<("));
  return function.substr(function.find_last_of(": ") + 1);
}

bool is_launch_plumbing(const Frame& frame, std::string_view kernel) {
  return frame.place.file.ends_with(".stub.c") ||
         frame.function.find("__device_stub_") != std::string::npos ||
         (!kernel.empty() && bare_name(frame.function) == bare_name(kernel));
}

}  // namespace

Place host_place(std::span<void* const> callers, std::string_view kernel) {
  for (void* const caller : callers) {
    if (caller == nullptr) break;
    for (const Frame& frame : frames_at(caller)) {
      if (frame.place.known() && !is_launch_plumbing(frame, kernel) &&
          author_of(frame.place.file) == Author::Learner) {
        return frame.place;
      }
    }
  }
  return {};
}

}  // namespace cuemu::report
