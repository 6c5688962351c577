// Puts each part of helper.h on the command line: probe COMMAND [ARGUMENT...].
#include <cinttypes>
#include <iostream>
#include <map>
#include <sstream>

#include "helper.h"
#include "mock_runtime.h"

namespace {

using Words = std::vector<std::string>;

std::vector<float> floats(const std::string& list) {
  std::istringstream words(list);
  std::vector<float> values;
  for (std::string word; words >> word;) values.push_back(std::stof(word));
  return values;
}

int equal(const Words& words) {
  return primer::verdict(primer::all_equal(floats(words[0]), floats(words[1])));
}

int close(const Words& words) {
  return primer::verdict(primer::all_close(floats(words[0]), floats(words[1]), std::stod(words[2]),
                                           std::stod(words[3])));
}

int equal_integers(const Words& words) {
  const uint64_t actual[] = {std::stoull(words[0])};
  const uint64_t expected[] = {std::stoull(words[1])};
  primer::expect(primer::all_equal(actual, expected), "counts");
  return primer::verdict();
}

// One answer for each line of standard input.
int parse(const Words& /*words*/) {
  for (std::string line; std::getline(std::cin, line);) {
    uint64_t count = 0;
    std::puts(primer::parse_count(line, count) ? std::to_string(count).c_str() : "refused");
  }
  return 0;
}

int options(const Words& words) {
  Words line = {"probe"};
  line.insert(line.end(), words.begin(), words.end());
  std::vector<char*> argv;
  for (std::string& word : line) argv.push_back(word.data());

  primer::Options options(static_cast<int>(argv.size()), argv.data(), "the summary");
  const size_t size = options.size("size", 7, "elements");
  const size_t threads = options.size("threads", 256, "threads in a block", 1024);
  const std::string mode = options.choice("mode", {"fast", "slow"}, "the pace");
  const std::string output = options.text("output", "", "a file");
  const bool verbose = options.flag("verbose", "say more");
  options.finish();
  std::printf("device=%d\nseed=%" PRIu64
              "\nsize=%zu\nthreads=%zu\nmode=%s\noutput=%s\nverbose=%d\n",
              options.device(), options.seed(), size, threads, mode.c_str(), output.c_str(),
              verbose ? 1 : 0);
  return 0;
}

int check(const Words& words) {
  const auto status = static_cast<cudaError_t>(std::stoi(words[0]));
  machine().driver_version = std::stoi(words[1]);
  int evaluations = 0;
  const auto call = [&](int /*first*/, int /*second*/) {
    ++evaluations;
    return status;
  };
  CHECK(call(1, 2));
  primer::expect(evaluations == 1, "CHECK did not evaluate its call exactly once");
  return primer::verdict();
}

int bytes(const Words& words) {
  std::printf("%zu\n", primer::bytes<float>(std::stoull(words[0]), std::stoull(words[1])));
  return 0;
}

int require(const Words& words) {
  primer::require_memory(std::stoull(words[0]));
  return primer::verdict();
}

int exhaust_host(const Words& words) {
  char* argv[] = {nullptr};
  const primer::Options options(1, argv, "");
  return static_cast<int>(primer::random_floats(std::stoull(words[0]), options.seed()).back());
}

int random_floats(const Words& words) {
  for (const float value : primer::random_floats(1000, std::stoull(words[0]), -2, 3)) {
    std::puts(primer::to_text(value).c_str());
  }
  return 0;
}

int random_integers(const Words& words) {
  for (const int64_t value :
       primer::random_integers<int64_t>(1000, 1, std::stoll(words[0]), std::stoll(words[1]))) {
    std::puts(primer::to_text(value).c_str());
  }
  return 0;
}

int random_bits(const Words& words) {
  std::printf("%" PRIx64 "\n", primer::random_bits(0, std::stoull(words[0])));
  return 0;
}

// Times work whose runs, the warm-up first, take the given numbers of milliseconds.
int timing(const Words& words) {
  size_t run = 0;
  const auto work = [&] {
    machine().clock_ms += std::stof(words.at(run++));
    machine().calls += 'w';
  };
  const double ms = primer::time_ms(work, nullptr, static_cast<int>(words.size()) - 1);
  primer::report_bandwidth("copy", ms, 100'000'000);
  primer::report_bandwidth("no ceiling", ms, 100'000'000, {});
  primer::report_flops("multiply", ms, 4e9, {"the library", 8e12});
  std::printf("calls [%s], %d events left\n", machine().calls.c_str(), machine().live_events);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, int (*)(const Words&)> commands = {
      {"equal", equal},
      {"close", close},
      {"equal-integers", equal_integers},
      {"parse", parse},
      {"options", options},
      {"check", check},
      {"bytes", bytes},
      {"require", require},
      {"exhaust-host", exhaust_host},
      {"random-floats", random_floats},
      {"random-integers", random_integers},
      {"random-bits", random_bits},
      {"timing", timing},
  };
  return commands.at(argv[1])(Words(argv + 2, argv + argc));
}
