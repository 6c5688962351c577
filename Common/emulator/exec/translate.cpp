#include "exec/translate.h"

#include "exec/decoder.h"
#include "exec/instructions/instruction_set.h"
#include "exec/local_objects.h"

namespace cuemu::exec {
namespace {

void add_refusal(Decoder& decoder, std::string reason) {
  decoder.emit([reason = std::move(reason)](Warp& warp, Mask lanes) {
    warp.fail(lanes, FaultKind::Unsupported, reason);
  });
}

void add_instruction(const Translation& translation, const ControlFlow::Node& node,
                     const ptx::Instruction& instruction, const ptx::Instruction& as_written) {
  std::vector<Step>& steps = translation.routine.steps;
  const size_t first = steps.size();
  Decoder decoder(translation, node, instruction);
  try {
    decode_instruction(decoder);
    decoder.require_all_understood();
  } catch (const Refusal& refusal) {
    steps.resize(first);
    add_refusal(decoder, refusal.what());
  }
  Step& step = steps.back();
  step.counted = true;
  step.source = &as_written;
  if (&instruction != &as_written) step.flops /= 2;  // the product has been counted already
}

void add_jump(const Translation& translation, const ControlFlow::Node& node, uint32_t target) {
  const std::vector<ptx::Instruction>& body = translation.routine.function->body;
  Decoder decoder(translation, node, body[translation.flow.nodes[target].begin]);
  decoder.emit([target](Warp& warp, Mask lanes) { warp.branch(lanes, target); });
  Step& jump = translation.routine.steps.back();
  jump.guard = kTrueOffset;
  jump.guard_flip = 0;
}

}  // namespace

void translate(Routine& routine, const Linker& linker) {
  if (!routine.steps.empty()) return;
  const ptx::Function& function = *routine.function;
  const ControlFlow flow(function);
  const ContractedBody body(*routine.module, function, flow);
  const Translation translation{routine, linker, flow, RegisterLayout(function, body, flow),
                                VariableLayout(function)};
  routine.register_bytes = translation.registers.bytes;
  for (size_t i = 0; i < function.result_count + function.parameter_count; ++i) {
    (i < function.result_count ? routine.signature.results : routine.signature.arguments)
        .push_back(translation.parcel_of(i));
  }

  const size_t frame_bytes =
      std::max(translation.variables.local_bytes, translation.variables.parameter_bytes);
  if (frame_bytes > kLocalPageBytes / 2) {
    Decoder decoder(translation, flow.nodes.front(), function.body.front());
    routine.signature = {};
    return add_refusal(decoder, "more than 512 KiB of local memory a thread");
  }
  routine.local_bytes = translation.variables.local_bytes;
  routine.parameter_bytes = translation.variables.parameter_bytes;
  const LocalObjects objects(function, translation.variables);
  routine.local_bounds = objects.bounds();

  routine.node_starts.resize(flow.nodes.size());
  for (size_t i = 0; i < flow.order.size(); ++i) {
    const ControlFlow::Node& node = flow.nodes[flow.order[i]];
    routine.node_starts[flow.order[i]] = routine.steps.size();
    for (uint32_t k = node.begin; k < node.end; ++k) {
      const std::optional<ptx::Instruction> tagged = objects.tagged(body[k]);
      add_instruction(translation, node, tagged ? *tagged : body[k], function.body[k]);
    }
    const bool falls_through = i + 1 < flow.order.size() && node.next == flow.order[i + 1];
    if (node.next && !falls_through) add_jump(translation, node, *node.next);
  }
}

}  // namespace cuemu::exec
