#include "target-agent/service/run_stream.h"

#include <algorithm>
#include <cstring>

#include "proto/wire/arguments.h"
#include "proto/wire/chunks.h"

namespace sil::service {
namespace {

void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

}  // namespace

void RunStream::serve(v1::Load load) {
  if (load.memory_path().empty()) load.set_memory_path(arena_.emplace(os::memory_size()).path());
  is_kernel_ = load.is_kernel();
  loaded_ = session_.load(load);
  v1::RunResponse opened;
  *opened.mutable_loaded() = loaded_;
  if (!write_(opened)) return;

  for (v1::RunRequest request; read_(request);) {
    require(request.has_batch(), "a batch was expected");
    v1::Batch& batch = *request.mutable_batch();
    for (const v1::Case& each : batch.cases()) check(each);
    const Blocks inputs = arena_ ? receive_inputs(batch) : Blocks();
    const std::vector<Blocks> outputs = arena_ ? place_outputs(batch) : std::vector<Blocks>();
    const v1::RunResponse response = run(batch);
    if (!write_(response)) return;
    if (arena_) send_outputs(batch, response.results(), outputs);
  }
}

void RunStream::check(const v1::Case& request) const {
  int parameters = 0;
  int outputs = 0;
  for (const v1::Argument& argument : request.arguments()) {
    require(v1::Argument::Role_IsValid(argument.role()), "unknown role");
    const std::size_t bytes = wire::bytes_of(argument);
    const bool is_value = argument.role() == v1::Argument::VALUE;
    const bool is_result = argument.role() == v1::Argument::RESULT;
    require(!is_value || argument.value().size() == bytes, "a value has the wrong size");
    require(!(is_value || is_result) || argument.elements() == 1, "a value is one element");
    require(!is_result || &argument == &*request.arguments().rbegin(), "a result must come last");
    parameters += is_result ? 0 : 1;
    outputs += wire::has_output(argument) ? 1 : 0;
  }
  for (const v1::Signature& signature : loaded_.signatures()) {
    require(signature.parameters_size() == parameters, "the number of arguments is wrong");
  }
  require(!is_kernel_ || (request.launch().grid_size() == 3 && request.launch().block_size() == 3),
          "a kernel needs three grid and three block sizes");
  for (const v1::Run& run : request.runs()) {
    require(arena_ || run.output_offsets_size() == outputs, "each output needs an offset");
    require(run.alignment() <= 512 && (run.alignment() & (run.alignment() - 1)) == 0,
            "an alignment is a power of two up to 512");
  }
}

RunStream::Blocks RunStream::receive_inputs(v1::Batch& batch) {
  Blocks blocks;
  for (v1::Case& each : *batch.mutable_cases()) {
    for (v1::Argument& argument : *each.mutable_arguments()) {
      if (!wire::has_input(argument)) continue;
      blocks.push_back(arena_->allocate(wire::bytes_of(argument)));
      argument.set_input_offset(blocks.back().offset());
    }
  }
  std::vector<std::span<std::byte>> places;
  for (const auto& block : blocks) places.push_back(block.bytes());
  v1::RunRequest request;
  wire::receive_chunks(places, [&] {
    require(read_(request) && request.request_case() == v1::RunRequest::kData,
            "the batch's data ended early");
    return std::string_view(request.data());
  });
  return blocks;
}

std::vector<RunStream::Blocks> RunStream::place_outputs(v1::Batch& batch) {
  std::vector<Blocks> of_runs;
  for (v1::Case& each : *batch.mutable_cases()) {
    for (v1::Run& run : *each.mutable_runs()) {
      Blocks& blocks = of_runs.emplace_back();
      run.clear_output_offsets();
      for (const v1::Argument& argument : each.arguments()) {
        if (!wire::has_output(argument)) continue;
        blocks.push_back(arena_->allocate(wire::output_bytes_of(argument)));
        run.add_output_offsets(blocks.back().offset());
      }
    }
  }
  return of_runs;
}

v1::RunResponse RunStream::run(const v1::Batch& batch) {
  v1::RunResponse response;
  v1::Results& results = *response.mutable_results();
  const auto lock = turn_ != nullptr ? std::unique_lock(*turn_) : std::unique_lock<std::mutex>();
  // A message has a size limit, which talkative cases could pass.
  std::size_t printed_budget = wire::kChunkBytes;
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
  return response;
}

void RunStream::send_outputs(const v1::Batch& batch, const v1::Results& results,
                             const std::vector<Blocks>& outputs) {
  std::vector<std::span<const std::byte>> arrays;
  std::size_t first_run = 0;
  for (int index = 0; index < results.cases_size(); ++index) {
    for (int run = 0; run < results.cases(index).runs_size(); ++run) {
      if (!results.cases(index).runs(run).completed()) continue;
      for (const auto& block : outputs[first_run + run]) arrays.emplace_back(block.bytes());
    }
    first_run += batch.cases(index).runs_size();
  }
  v1::RunResponse response;
  wire::send_chunks(arrays, *response.mutable_data(), [&] { return write_(response); });
}

}  // namespace sil::service
