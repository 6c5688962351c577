// One call in progress, for the lanes that made it together.
#pragma once

#include <vector>

#include "exec/registers.h"
#include "exec/routine.h"

namespace cuemu::exec {

struct Frame {
  void open(const Routine& callee, Frame* calling_frame, Mask calling_lanes);

  // A lane's local variables; its parameters follow them.
  std::byte* locals(unsigned lane) const { return memory + size_t{lane} * lane_stride; }
  std::byte* parameters(unsigned lane) const { return locals(lane) + parameter_start; }

  Values read(const Parcel& parcel, Mask lanes) const;
  void write(const Parcel& parcel, Mask lanes, const Values& values) const;
  void receive(const Parcel& to, const Frame& sender, const Parcel& from, Mask lanes) const;

  const Routine* routine = nullptr;
  Registers registers;
  std::byte* memory = nullptr;
  uint32_t lane_stride = 0;
  uint32_t parameter_start = 0;
  Mask inside = 0;  // the lanes that have not returned
  unsigned depth = 0;
  Lanes<uint32_t> stack_used{};  // by alloca
  Frame* parent = nullptr;
  const Step* return_to = nullptr;
  const CallSite* call = nullptr;
  const CodePoint* caller = nullptr;
  std::vector<CacheLine> storage;
};

}  // namespace cuemu::exec
