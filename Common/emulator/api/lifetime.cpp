// Makes the emulator outlive the program, whose destructors may still call CUDA.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "device/process.h"

namespace {

void end(int status, void* /*unused*/) {
  const int final_status = cuemu::device::end_process(status);
  if (final_status == status) return;
  std::fflush(nullptr);
  _exit(final_status);
}

// The first handler to be registered is the last to run.
[[gnu::constructor]] void register_end() { on_exit(end, nullptr); }

}  // namespace

// The compiler registers the destructors of statics with this. Within this library it drops them:
// end() and the device's thread use those statics until the process is gone.
extern "C" int __cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) {
  return 0;
}
