#include "host/target/job.h"

#include <fmt/core.h>

#include <numeric>

#include "common/numbers/number_types.h"
#include "host/code/bounded_outputs.h"
#include "host/target/errors.h"
#include "host/target/transfer.h"
#include "host/target/translation.h"
#include "host/target/waivers.h"
#include "host/vectors/number.h"
#include "proto/wire/arguments.h"

namespace sil::target {
namespace {
using suite::Role;

static_assert(static_cast<int>(Role::size) == v1::Argument::SIZE &&
              static_cast<int>(suite::Memory::symbol) == v1::Argument::SYMBOL);

class JobMaker {
 public:
  JobMaker(const suite::Test& test, const code::Convention& convention, const plan::Case& planned,
           os::SharedArena& arena, Job& job)
      : test_(test),
        convention_(convention),
        planned_(planned),
        arena_(arena),
        job_(job),
        transfer_(*job.transfer) {
    transfer_.sent.reserve(convention.parameters.size());
    transfer_.received.reserve(job.runs.size());
    job.outputs.reserve(job.runs.size());
  }

  void add_argument(const code::Convention::Parameter& parameter,
                    std::optional<Scalar> output_scalar) {
    v1::Argument& argument = *transfer_.request.add_arguments();
    const Shape shape = shape_of(parameter);
    argument.set_name(parameter.name);
    argument.set_role(static_cast<v1::Argument::Role>(parameter.role));
    argument.set_memory(static_cast<v1::Argument::Memory>(parameter.memory));
    argument.set_lanes(parameter.type.lanes);
    argument.set_elements(parameter.role == Role::size ? parameter.rank : count_of(shape));
    argument.mutable_shape()->Add(shape.begin(), shape.end());
    argument.set_is_column_major(convention_.is_column_major);
    const bool is_bounded = code::may_size_itself(test_, parameter);
    if (is_bounded) transfer_.bounded[transfer_.sent.size()] = {parameter.first, parameter.count};
    argument.set_may_shrink(is_bounded ||
                            (parameter.comparison && !parameter.comparison->extent.empty()));
    argument.set_is_record(parameter.record != nullptr);
    argument.set_per_step(parameter.per_step);
    argument.set_is_by_address(parameter.is_by_address);
    if (parameter.holder) {
      const auto& all = convention_.parameters;
      argument.mutable_holder()->set_argument(
          std::ranges::find(all, parameter.holder->name, &suite::Declared::name) - all.begin());
      argument.mutable_holder()->set_offset(parameter.holder->offset);
      argument.mutable_holder()->set_is_emx(parameter.holder->is_emx);
    }
    if (output_scalar) argument.set_output_scalar(wire::to_wire(*output_scalar));
    // The code under test keeps a narrow state narrow, however the reference computes.
    if (is_narrower_than_float(parameter.type.scalar)) {
      argument.set_carried_scalar(wire::to_wire(parameter.type.scalar));
    }

    const bool is_packed =
        parameter.record || (convention_.is_column_major && data::without_ones(shape).size() > 1);
    for (std::size_t i = parameter.first; is_packed && i < parameter.first + parameter.count; ++i) {
      transfer_.packings.push_back({transfer_.sent.size(), i, shape,
                                    strides_of(shape, convention_.is_column_major),
                                    parameter.record ? &test_.arguments[i].offsets : nullptr});
    }
    is_packed_.push_back(is_packed);
    const Tensor& sent =
        transfer_.sent.emplace_back(input_for(parameter, is_packed, argument.elements()));
    argument.set_scalar(wire::to_wire(sent ? sent.scalar() : parameter.type.scalar));
    if (wire::has_input(argument)) argument.set_input_offset(sent.offset());
  }

  void add_run(const Run& conditions) {
    v1::Run& run = *transfer_.request.add_runs() = to_wire(conditions);
    if (transfer_.request.runs_size() == 1) run.clear_may_repeat();
    tell_waivers(test_, transfer_.request, run);
    Tensors& outputs = job_.outputs.emplace_back(test_.arguments.size());
    Tensors& received = transfer_.received.emplace_back(transfer_.sent.size());
    for (std::size_t i = 0; i < received.size(); ++i) {
      const v1::Argument& argument = transfer_.request.arguments(static_cast<int>(i));
      if (!wire::has_output(argument) || !wire::is_checked(run)) continue;
      const code::Convention::Parameter& parameter = convention_.parameters[i];
      const std::size_t elements = argument.elements() * planned_.steps.count();
      received[i] =
          Tensor::untouched(arena_, wire::output_scalar_of(argument), elements * argument.lanes());
      run.add_output_offsets(received[i].offset());
      outputs.resize(std::max(outputs.size(), parameter.first + parameter.count));
      for (std::size_t field = parameter.first;
           parameter.record && field < parameter.first + parameter.count; ++field) {
        const suite::Argument& declared = test_.arguments[field];
        outputs[field] = Tensor(arena_, declared.type.scalar,
                                elements * declared.offsets.size() * declared.type.lanes);
      }
      if (parameter.record) continue;
      outputs[parameter.first] =
          is_packed_[i] ? Tensor(arena_, received[i].scalar(), received[i].count()) : received[i];
    }
  }

 private:
  [[nodiscard]] Shape shape_of(const code::Convention::Parameter& parameter) const {
    if (parameter.count == 0 || parameter.rank == 0) return {};
    const Shape& whole = planned_.arguments[parameter.first].shape;
    return {whole.begin(), whole.begin() + static_cast<std::ptrdiff_t>(parameter.rank)};
  }

  void store_number(const code::Convention::Parameter& parameter, const Tensor& input) const {
    const Number number = parameter.number(planned_.numbers);
    if (vectors::holds(input.scalar(), number))
      return vectors::store(number, input.scalar(), input.at(0));
    throw TestStopped(
        {.kind = FindingKind::reference_error,
         .message = fmt::format("{}:{}: the function takes {} as {}, which can't hold {}",
                                test_.suite, test_.line_of("reference"),
                                parameter.name.empty() ? "a constant" : parameter.name,
                                name_of(input.scalar()), vectors::text_of(number)),
         .case_id = planned_.id});
  }

  // Packed ones are left for pack() to fill.
  Tensor input_for(const code::Convention::Parameter& parameter, bool is_packed,
                   std::size_t elements) {
    if (parameter.role != Role::value && !is_input(parameter.role)) return {};
    // A reference converts its own parameters, but not what a struct points to.
    if (parameter.holder && !parameter.record &&
        job_.inputs[parameter.first].scalar() != parameter.type.scalar)
      job_.inputs[parameter.first] = job_.inputs[parameter.first].copy_as(parameter.type.scalar);
    if (parameter.count > 0 && !is_packed) return job_.inputs[parameter.first];
    const Scalar scalar = parameter.record || parameter.count == 0
                              ? parameter.type.scalar
                              : job_.inputs[parameter.first].scalar();
    Tensor input(
        arena_, scalar,
        elements * parameter.type.lanes * (parameter.per_step ? planned_.steps.count() : 1));
    if (parameter.record || parameter.count == 0)
      std::fill(input.bytes().begin(), input.bytes().end(), std::byte{0});
    if (parameter.is_untyped()) store_number(parameter, input);
    if (parameter.counts_steps)
      std::iota(reinterpret_cast<int*>(input.at(0)),
                reinterpret_cast<int*>(input.at(input.count())), 0);
    bool recurs = true;
    for (std::size_t i = parameter.first; i < parameter.first + parameter.count; ++i) {
      Tensor& part = job_.inputs[i];
      if (parameter.record && part.scalar() != test_.arguments[i].type.scalar)
        part = part.copy_as(test_.arguments[i].type.scalar);
      recurs = recurs && part.recurs();
    }
    input.set_recurs(recurs);
    return input;
  }

  const suite::Test& test_;
  const code::Convention& convention_;
  const plan::Case& planned_;
  os::SharedArena& arena_;
  Job& job_;
  Transfer& transfer_;
  std::vector<bool> is_packed_;
};

}  // namespace

std::vector<Job::DeviceArray> Job::device_arrays() const {
  std::vector<DeviceArray> arrays;
  for (unsigned i = 0; i < parameter_count(); ++i) {
    const v1::Argument& argument = transfer->request.arguments(static_cast<int>(i));
    if (wire::is_array(argument) && argument.memory() == v1::Argument::DEVICE)
      arrays.push_back({i, argument.name(), argument.elements()});
  }
  return arrays;
}

unsigned Job::parameter_count() const { return transfer->request.arguments_size(); }

Job make_job(const suite::Test& test, const code::Convention& convention, const plan::Case& planned,
             const Tensors& inputs, const std::vector<Run>& runs, os::SharedArena& arena,
             const std::vector<Scalar>& output_scalars) {
  Job job{.inputs = inputs, .runs = runs, .timeout = test.timeout, .transfer = new_transfer()};
  job.transfer->request.set_steps(planned.steps.is_declared() ? planned.steps.count() : 0);
  v1::Launch& launch = *job.transfer->request.mutable_launch();
  launch.mutable_grid()->Add(planned.grid.begin(), planned.grid.end());
  launch.mutable_block()->Add(planned.block.begin(), planned.block.end());
  launch.set_shared_bytes(planned.shared_bytes);

  JobMaker maker(test, convention, planned, arena, job);
  for (std::size_t i = 0; i < convention.parameters.size(); ++i) {
    maker.add_argument(convention.parameters[i],
                       output_scalars.empty() ? std::nullopt : std::optional(output_scalars[i]));
  }
  pack(job, 0, planned.steps.count());
  for (std::size_t i = 0; i < job.transfer->sent.size(); ++i) {
    if (convention.parameters[i].role != Role::value) continue;
    job.transfer->request.mutable_arguments(static_cast<int>(i))
        ->set_value(job.transfer->sent[i].at(0), job.transfer->sent[i].bytes().size());
  }
  for (const Run& conditions : runs) maker.add_run(conditions);
  return job;
}

}  // namespace sil::target
