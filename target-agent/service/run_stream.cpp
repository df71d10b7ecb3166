#include "target-agent/service/run_stream.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "common/os/large_arrays.h"
#include "proto/wire/arguments.h"
#include "proto/wire/chunks.h"
#include "target-agent/service/step_relay.h"

namespace sil::service {
namespace {

void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

bool is_paced(const v1::Batch& batch) {
  for (const v1::Case& each : batch.cases()) {
    for (const v1::Run& run : each.runs()) {
      if (!run.is_paced()) continue;
      require(batch.cases_size() == 1 && each.runs_size() == 1 && each.steps() > 0,
              "a paced run has steps, and is alone in its batch");
      return true;
    }
  }
  return false;
}

void check_holder(const v1::Argument& array, const v1::Case& request, int parameters) {
  require(wire::is_array(array) && std::cmp_less(array.holder().argument(), parameters),
          "only a parameter can point to an array");
  const v1::Argument& holder = request.arguments(static_cast<int>(array.holder().argument()));
  const std::size_t bytes = wire::bytes_of(holder);
  const bool is_emx = array.holder().is_emx();
  require(!is_emx || (array.memory() == v1::Argument::HOST && array.shape_size() <= 16),
          "an emxArray is in host memory, and has at most 16 dimensions");
  const bool is_reachable =
      holder.role() == v1::Argument::VALUE ||
      (is_emx && wire::is_array(holder) && holder.memory() == v1::Argument::HOST);
  require(is_reachable && holder.is_record() && bytes >= sizeof(void*) &&
              array.holder().offset() <= bytes - sizeof(void*),
          "a pointer does not lie within a struct");
}

void check_shape(const v1::Argument& argument) {
  __uint128_t elements = 1;
  for (const std::uint64_t length : argument.shape()) {
    elements = std::min<__uint128_t>(elements * length, UINT64_MAX);
  }
  require(argument.shape().empty() || elements == argument.elements(),
          "a shape does not fit its array");
}

}  // namespace

void RunStream::serve(v1::Load load) {
  if (load.memory_path().empty()) load.set_memory_path(arena_.emplace(os::memory_size()).path());
  is_kernel_ = load.is_kernel();
  has_meter_ = load.has_meter();
  loaded_ = session_.load(load);
  v1::RunResponse opened;
  *opened.mutable_loaded() = loaded_;
  if (!around_.write(opened)) return;

  for (v1::RunRequest request; around_.read(request);) {
    require(request.has_batch(), "a batch was expected");
    v1::Batch& batch = *request.mutable_batch();
    for (const v1::Case& each : batch.cases()) check(each);
    std::vector<Arrays> outputs;
    const bool relays = arena_ && is_paced(batch);
    if (arena_) {
      const Arrays inputs = place_inputs(batch);
      outputs = place_outputs(batch);
      if (!relays) receive(inputs);
    }
    const v1::RunResponse response = relays ? run_paced(batch) : run(batch, around_.take_turn());
    if (!around_.write(response)) return;
    if (arena_ && !relays) send_outputs(batch, response.results(), outputs);
    written_.clear();
    if (!batch.keep_inputs()) read_only_.clear();
  }
}

void RunStream::check(const v1::Case& request) const {
  int parameters = 0;
  int outputs = 0;
  std::uint64_t travelling = 0;
  int symbols = 0;
  const v1::Argument* previous = nullptr;
  for (const v1::Argument& argument : request.arguments()) {
    require(v1::Argument::Role_IsValid(argument.role()), "unknown role");
    require(v1::Argument::Memory_IsValid(argument.memory()), "unknown memory");
    const std::size_t bytes = wire::all_input_bytes_of(argument, request);
    const bool is_value = argument.role() == v1::Argument::VALUE;
    const bool is_result = argument.role() == v1::Argument::RESULT;
    require(!is_value || argument.value().size() == bytes, "a value has the wrong size");
    require(!(is_value || is_result) || argument.elements() == 1, "a value is one element");
    require(!is_result || &argument == &*request.arguments().rbegin(), "a result must come last");
    check_shape(argument);
    require(argument.role() != v1::Argument::SIZE ||
                (previous != nullptr && wire::is_array(*previous) && argument.elements() <= 16 &&
                 previous->memory() == v1::Argument::HOST && argument.scalar() == v1::SCALAR_I32),
            "a size is at most 16 ints, and follows an array in host memory");
    previous = &argument;
    if (argument.memory() == v1::Argument::SYMBOL) {
      require(symbols < loaded_.symbols_size() && wire::is_array(argument) &&
                  wire::bytes_of(argument) <= loaded_.symbols(symbols++).bytes(),
              "an array does not fit its symbol");
    }
    require(!wire::is_parameter(argument) || &argument == &request.arguments(parameters),
            "the parameters must come first");
    require(!argument.is_by_address() || (is_value && !is_kernel_ && !argument.has_holder()),
            "only an entry takes a value by its address");
    if (argument.has_holder()) check_holder(argument, request, parameters);
    parameters += wire::is_parameter(argument) ? 1 : 0;
    outputs += wire::has_output(argument) ? 1 : 0;
    travelling +=
        std::max(wire::has_input(argument) ? bytes : 0,
                 wire::has_output(argument) ? wire::all_output_bytes_of(argument, request) : 0);
    if (arena_ && travelling > around_.case_bytes) {
      throw TooLarge(
          fmt::format("a case's arrays are larger than the agent's --tensor-limit of {} bytes",
                      around_.case_bytes));
    }
  }
  for (const v1::Signature& signature : loaded_.signatures()) {
    require(signature.parameters_size() == parameters ||
                signature.result().kind() == v1::Parameter::ANY,
            "the number of arguments is wrong");
  }
  require(!is_kernel_ || (request.launch().grid_size() == 3 && request.launch().block_size() == 3),
          "a kernel needs three grid and three block sizes");
  for (const v1::Run& run : request.runs()) {
    require(v1::Run::Purpose_IsValid(run.purpose()), "unknown purpose");
    require(has_meter_ || !wire::needs_meter(run), "samples and traces need a meter");
    require(wire::is_checked(run) || (!run.is_paced() && run.schedule() == v1::Run::NATURAL),
            "only a checked run is paced or disturbed");
    require(arena_ || !wire::is_checked(run) || run.output_offsets_size() == outputs,
            "each output needs an offset");
    require(arena_ || !run.may_repeat() ||
                (&run != &request.runs(0) && wire::is_checked(request.runs(0))),
            "a run can only repeat a checked one before it");
    require(run.alignment() <= 512 && (run.alignment() & (run.alignment() - 1)) == 0,
            "an alignment is a power of two up to 512");
    for (const unsigned offset : run.slice_offsets()) {
      require(offset <= 16 && run.placement() == v1::Run::FRONT,
              "a slice starts at most 16 elements from the front");
    }
  }
}

RunStream::Block& RunStream::allocate(std::vector<Block>& owner, std::size_t bytes) {
  try {
    owner.push_back(arena_->allocate(bytes));
  } catch (const std::bad_alloc&) {
    throw TooLarge("the batch's arrays don't fit in the target's memory");
  }
  staged_bytes_ = std::max(staged_bytes_, owner.back().offset() + bytes);
  return owner.back();
}

RunStream::Arrays RunStream::place_inputs(v1::Batch& batch) {
  if (!batch.use_kept_inputs()) read_only_.clear();
  Arrays to_come;
  std::size_t kept = 0;
  for (v1::Case& each : *batch.mutable_cases()) {
    for (v1::Argument& argument : *each.mutable_arguments()) {
      if (!wire::has_input(argument)) continue;
      const std::size_t bytes = wire::all_input_bytes_of(argument, each);
      const bool is_read_only = argument.role() == v1::Argument::IN;
      if (is_read_only && batch.use_kept_inputs()) {
        require(kept < read_only_.size() && read_only_[kept].size() == bytes,
                "no input of that size was kept");
        argument.set_input_offset(read_only_[kept++].offset());
        continue;
      }
      const Block& block = allocate(is_read_only ? read_only_ : written_, bytes);
      argument.set_input_offset(block.offset());
      if (argument.input_blob().empty()) {
        to_come.push_back(block.bytes());
      } else {
        around_.read_blob(argument.input_blob(), block.bytes());
      }
    }
  }
  return to_come;
}

std::vector<RunStream::Arrays> RunStream::place_outputs(v1::Batch& batch) {
  std::vector<Arrays> of_runs;
  for (v1::Case& each : *batch.mutable_cases()) {
    for (v1::Run& run : *each.mutable_runs()) {
      Arrays& arrays = of_runs.emplace_back();
      run.clear_output_offsets();
      run.clear_may_repeat();
      for (const v1::Argument& argument : each.arguments()) {
        if (!wire::has_output(argument) || !wire::is_checked(run)) continue;
        const std::size_t bytes = wire::all_output_bytes_of(argument, each);
        // After the last run, nothing needs an INOUT array's first contents.
        const bool replaces_input = wire::has_input(argument) &&
                                    bytes == wire::all_input_bytes_of(argument, each) &&
                                    &run == &*each.runs().rbegin();
        const std::size_t offset =
            replaces_input ? argument.input_offset() : allocate(written_, bytes).offset();
        run.add_output_offsets(offset);
        arrays.push_back(arena_->bytes().subspan(offset, bytes));
      }
    }
  }
  return of_runs;
}

void RunStream::receive(const Arrays& inputs) const {
  for (const std::span<std::byte> array : inputs) os::use_huge_pages(array);
  v1::RunRequest request;
  wire::receive_chunks(inputs, [&] {
    require(around_.read(request) && request.request_case() == v1::RunRequest::kData,
            "the batch's data ended early");
    return std::string_view(request.data());
  });
}

v1::RunResponse RunStream::run_paced(v1::Batch& batch) {
  Block& block = allocate(written_, sizeof(os::Gate));
  batch.mutable_cases(0)->mutable_runs(0)->set_gate_offset(block.offset());
  // The turn comes first, since the relay's writes must not meet those of waiting for it.
  Turn turn = around_.take_turn();
  StepRelay relay(batch.cases(0), arena_->bytes(), *new (block.data()) os::Gate, around_.read,
                  around_.write);
  v1::RunResponse response = run(batch, std::move(turn));
  relay.finish();
  return response;
}

void RunStream::run_cases(const v1::Batch& batch, v1::Results& results) {
  // A message has a size limit, which talkative cases could pass.
  std::size_t printed_budget = 4 * wire::kChunkBytes;
  session_.announce(batch.cases());
  for (const v1::Case& each : batch.cases()) {
    if (!session_.is_alive()) break;
    auto& runs = *results.add_cases()->mutable_runs();
    session_.run(each, runs);
    for (v1::RunResult& result : runs) {
      if (result.printed().size() > printed_budget) result.clear_printed();
      printed_budget -= result.printed().size();
    }
  }
  if (!results.cases().empty() && !results.cases().rbegin()->runs().empty()) {
    session_.end_batch(*results.mutable_cases()->rbegin()->mutable_runs()->rbegin());
  }
}

v1::RunResponse RunStream::run(const v1::Batch& batch, Turn turn) {
  v1::RunResponse response;
  v1::Results& results = *response.mutable_results();
  if (has_meter_) {
    const auto readings = around_.conditions_during([&] { run_cases(batch, results); });
    *results.mutable_during() = {readings.begin(), readings.end()};
  } else {
    run_cases(batch, results);
  }
  turn = {};
  if (auto conditions = around_.conditions())
    *results.mutable_conditions() = *std::move(conditions);
  return response;
}

void RunStream::send_outputs(const v1::Batch& batch, const v1::Results& results,
                             const std::vector<Arrays>& outputs) const {
  std::vector<std::span<const std::byte>> arrays;
  std::size_t first_run = 0;
  for (int index = 0; index < results.cases_size(); ++index) {
    for (int run = 0; run < results.cases(index).runs_size(); ++run) {
      if (!results.cases(index).runs(run).completed()) continue;
      arrays.insert(arrays.end(), outputs[first_run + run].begin(), outputs[first_run + run].end());
    }
    first_run += batch.cases(index).runs_size();
  }
  v1::RunResponse response;
  wire::send_chunks(arrays, *response.mutable_data(), [&] { return around_.write(response); });
}

}  // namespace sil::service
