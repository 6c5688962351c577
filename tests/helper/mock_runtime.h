// The state of the pretended machine that mock_runtime.cpp answers for.
#pragma once

#include <cstddef>
#include <string>

struct Machine {
  int driver_version = 13000;
  size_t free_bytes = 1000;
  float clock_ms = 0;  // what an event records
  int live_events = 0;
  std::string calls;  // r for each event recorded, s for each waited on
};

Machine& machine();
