#include "host/target/job.h"

#include "proto/wire/arguments.h"

namespace sil::target {

static_assert(static_cast<int>(suite::Role::result) == v1::Argument::RESULT &&
              static_cast<int>(suite::Memory::host) == v1::Argument::HOST);

Job make_job(const suite::Test& test, const plan::Case& planned, const Tensors& inputs,
             const std::vector<v1::Run>& runs, os::SharedArena& arena,
             const std::vector<Scalar>& output_scalars) {
  Job job{.inputs = inputs};
  job.request.set_timeout_ms(test.timeout.count());
  v1::Launch& launch = *job.request.mutable_launch();
  launch.mutable_grid()->Add(planned.grid.begin(), planned.grid.end());
  launch.mutable_block()->Add(planned.block.begin(), planned.block.end());
  launch.set_shared_bytes(planned.shared_bytes);

  for (std::size_t i = 0; i < test.arguments.size(); ++i) {
    const suite::Argument& declared = test.arguments[i];
    v1::Argument& argument = *job.request.add_arguments();
    argument.set_name(declared.name);
    argument.set_role(static_cast<v1::Argument::Role>(declared.role));
    argument.set_memory(static_cast<v1::Argument::Memory>(declared.memory));
    argument.set_scalar(wire::to_wire(inputs[i] ? inputs[i].scalar() : declared.type.scalar));
    argument.set_lanes(declared.type.lanes);
    argument.set_elements(planned.arguments[i].elements);
    if (!output_scalars.empty()) argument.set_output_scalar(wire::to_wire(output_scalars[i]));
    if (declared.role == suite::Role::value) {
      argument.set_value(inputs[i].bytes().data(), inputs[i].bytes().size());
    } else if (inputs[i]) {
      argument.set_input_offset(inputs[i].offset());
    }
  }

  for (const v1::Run& conditions : runs) {
    v1::Run& run = *job.request.add_runs() = conditions;
    Tensors& outputs = job.outputs.emplace_back(test.arguments.size());
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const v1::Argument& argument = job.request.arguments(static_cast<int>(i));
      if (!wire::has_output(argument)) continue;
      outputs[i] =
          Tensor(arena, wire::output_scalar_of(argument), argument.elements() * argument.lanes());
      run.add_output_offsets(outputs[i].offset());
    }
  }
  return job;
}

}  // namespace sil::target
