#include "host/target/job.h"

#include <numeric>

#include "proto/wire/arguments.h"

namespace sil::target {
namespace {
using suite::Role;

static_assert(static_cast<int>(Role::size) == v1::Argument::SIZE &&
              static_cast<int>(suite::Memory::symbol) == v1::Argument::SYMBOL);

// Both hold the same steps, whole. `copy(in_memory, by_index, bytes)` gets each element.
template <class Copy>
void for_each_element(const Packing& packing, const Tensor& in_memory, const Tensor& by_index,
                      const Copy& copy) {
  static const std::vector<std::size_t> kWhole = {0};
  const std::vector<std::size_t>& offsets = packing.offsets != nullptr ? *packing.offsets : kWhole;
  const std::size_t elements = count_of(packing.shape);
  if (elements == 0) return;
  const std::size_t stride = in_memory.bytes().size() / elements;
  const std::size_t size = by_index.bytes().size() / elements / offsets.size();
  std::byte* const start = in_memory.at(0);
  std::byte* next = by_index.at(0);
  for_each_place(packing.shape, packing.strides, [&](std::uint64_t, std::uint64_t place) {
    for (const std::size_t offset : offsets) {
      copy(start + place * stride + offset, next, size);
      next += size;
    }
  });
}

class JobMaker {
 public:
  JobMaker(const suite::Test& test, const code::Convention& convention, const plan::Case& planned,
           os::SharedArena& arena, Job& job)
      : test_(test), convention_(convention), planned_(planned), arena_(arena), job_(job) {}

  void add_argument(const code::Convention::Parameter& parameter,
                    std::optional<Scalar> output_scalar) {
    v1::Argument& argument = *job_.request.add_arguments();
    const Shape shape = shape_of(parameter);
    argument.set_name(parameter.name);
    argument.set_role(static_cast<v1::Argument::Role>(parameter.role));
    argument.set_memory(static_cast<v1::Argument::Memory>(parameter.memory));
    argument.set_lanes(parameter.type.lanes);
    argument.set_elements(parameter.role == Role::size ? parameter.rank : count_of(shape));
    argument.mutable_shape()->Add(shape.begin(), shape.end());
    argument.set_is_column_major(convention_.is_column_major);
    argument.set_may_shrink(parameter.comparison && !parameter.comparison->extent.empty());
    argument.set_is_record(parameter.record != nullptr);
    argument.set_per_step(parameter.per_step);
    if (output_scalar) argument.set_output_scalar(wire::to_wire(*output_scalar));
    // The code under test keeps such a state in 16 bits, however the reference computes.
    if (is_floating(parameter.type.scalar) && size_of(parameter.type.scalar) == 2) {
      argument.set_carried_scalar(wire::to_wire(parameter.type.scalar));
    }

    const bool is_packed =
        parameter.record || (convention_.is_column_major && data::without_ones(shape).size() > 1);
    for (std::size_t i = parameter.first; is_packed && i < parameter.first + parameter.count; ++i) {
      job_.packings.push_back({job_.sent.size(), i, shape,
                               strides_of(shape, convention_.is_column_major),
                               parameter.record ? &test_.arguments[i].offsets : nullptr});
    }
    is_packed_.push_back(is_packed);
    const Tensor& sent =
        job_.sent.emplace_back(input_for(parameter, is_packed, argument.elements()));
    argument.set_scalar(wire::to_wire(sent ? sent.scalar() : parameter.type.scalar));
    if (wire::has_input(argument)) argument.set_input_offset(sent.offset());
  }

  void add_run(const v1::Run& conditions) {
    v1::Run& run = *job_.request.add_runs() = conditions;
    if (job_.request.runs_size() == 1) run.clear_may_repeat();
    Tensors& outputs = job_.outputs.emplace_back(test_.arguments.size());
    Tensors& received = job_.received.emplace_back(job_.sent.size());
    for (std::size_t i = 0; i < received.size(); ++i) {
      const v1::Argument& argument = job_.request.arguments(static_cast<int>(i));
      if (!wire::has_output(argument) || !wire::is_checked(run)) continue;
      const code::Convention::Parameter& parameter = convention_.parameters[i];
      const std::size_t elements = argument.elements() * planned_.calls();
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

  // Packed ones are left for Job::pack to fill.
  Tensor input_for(const code::Convention::Parameter& parameter, bool is_packed,
                   std::size_t elements) {
    if (parameter.role != Role::value && !is_input(parameter.role)) return {};
    if (parameter.count > 0 && !is_packed) return job_.inputs[parameter.first];
    const Scalar scalar = parameter.record || parameter.count == 0
                              ? parameter.type.scalar
                              : job_.inputs[parameter.first].scalar();
    Tensor input(arena_, scalar,
                 elements * parameter.type.lanes * (parameter.per_step ? planned_.calls() : 1));
    if (parameter.record || parameter.count == 0)
      std::fill(input.bytes().begin(), input.bytes().end(), std::byte{0});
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
  std::vector<bool> is_packed_;
};

}  // namespace

void Job::pack(std::size_t first, std::size_t end) const {
  for (const Packing& packing : packings) {
    if (!sent[packing.parameter]) continue;
    const std::size_t steps = request.arguments(static_cast<int>(packing.parameter)).per_step()
                                  ? wire::steps_of(request)
                                  : 1;
    for (std::size_t step = first; step < std::min(end, steps); ++step) {
      for_each_element(packing, sent[packing.parameter].part(step, steps),
                       inputs[packing.argument].part(step, steps),
                       [](std::byte* in_memory, const std::byte* by_index, std::size_t size) {
                         std::memcpy(in_memory, by_index, size);
                       });
    }
  }
}

void Job::unpack(std::size_t run, std::size_t first, std::size_t end) const {
  const std::size_t steps = wire::steps_of(request);
  for (const Packing& packing : packings) {
    for (std::size_t step = first; received[run][packing.parameter] && step < end; ++step) {
      for_each_element(packing, received[run][packing.parameter].part(step, steps),
                       outputs[run][packing.argument].part(step, steps),
                       [](const std::byte* in_memory, std::byte* by_index, std::size_t size) {
                         std::memcpy(by_index, in_memory, size);
                       });
    }
  }
}

void Job::share_repeated_outputs(std::size_t run) {
  for (const std::uint32_t parameter : results[run].repeated_outputs()) {
    if (!request.runs(static_cast<int>(run)).may_repeat() || !results[0].completed() ||
        parameter >= sent.size() || !received[0][parameter]) {
      throw std::invalid_argument("an output repeats none");
    }
    const Tensor unused = std::exchange(received[run][parameter], received[0][parameter]);
    for (Tensor& output : outputs[run]) {
      if (output && output.offset() == unused.offset()) output = received[0][parameter];
    }
  }
}

Job make_job(const suite::Test& test, const code::Convention& convention, const plan::Case& planned,
             const Tensors& inputs, const std::vector<v1::Run>& runs, os::SharedArena& arena,
             const std::vector<Scalar>& output_scalars) {
  Job job{.inputs = inputs};
  job.request.set_timeout_ms(test.timeout.count());
  job.request.set_steps(planned.steps);
  v1::Launch& launch = *job.request.mutable_launch();
  launch.mutable_grid()->Add(planned.grid.begin(), planned.grid.end());
  launch.mutable_block()->Add(planned.block.begin(), planned.block.end());
  launch.set_shared_bytes(planned.shared_bytes);

  JobMaker maker(test, convention, planned, arena, job);
  for (std::size_t i = 0; i < convention.parameters.size(); ++i) {
    maker.add_argument(convention.parameters[i],
                       output_scalars.empty() ? std::nullopt : std::optional(output_scalars[i]));
  }
  job.pack(0, planned.calls());
  for (std::size_t i = 0; i < job.sent.size(); ++i) {
    if (convention.parameters[i].role != Role::value) continue;
    job.request.mutable_arguments(static_cast<int>(i))
        ->set_value(job.sent[i].at(0), job.sent[i].bytes().size());
  }
  for (const v1::Run& conditions : runs) maker.add_run(conditions);
  return job;
}

}  // namespace sil::target
