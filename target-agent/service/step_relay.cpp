#include "target-agent/service/step_relay.h"

#include "proto/wire/arguments.h"
#include "proto/wire/chunks.h"

namespace sil::service {

StepRelay::StepRelay(const v1::Case& request, std::span<std::byte> memory, os::Gate& gate,
                     const RunStream::Read& read, const RunStream::Write& write)
    : request_(request), memory_(memory), gate_(gate), read_(read), write_(write) {
  thread_ = std::async(std::launch::async, [this] {
    const auto close = [](os::Gate* left) { left->allowed.raise_to(os::Gate::kClosed); };
    const std::unique_ptr<os::Gate, decltype(close)> closing(&gate_, close);
    for (std::uint32_t step = 0; step < request_.steps(); ++step) {
      if (!take_inputs(step) || !give_outputs(step)) return;
    }
  });
}

void StepRelay::finish() {
  has_ended_ = true;
  thread_.get();
}

bool StepRelay::take_inputs(std::uint32_t step) {
  v1::RunRequest message;
  if (!read_(message)) return false;
  if (!message.has_step()) throw std::invalid_argument("a step was expected");
  if (message.step().stop()) return false;
  std::vector<std::span<std::byte>> inputs;
  for (const v1::Argument& argument : request_.arguments()) {
    if (!wire::travels_in_step(argument, step)) continue;
    const std::size_t bytes = wire::bytes_of(argument);
    inputs.push_back(memory_.subspan(argument.input_offset() + step * bytes, bytes));
  }
  wire::receive_chunks(inputs, [&] {
    if (!read_(message) || message.request_case() != v1::RunRequest::kData) {
      throw std::invalid_argument("a step's data ended early");
    }
    return std::string_view(message.data());
  });
  gate_.allowed.raise_to(step + 1);
  return true;
}

bool StepRelay::give_outputs(std::uint32_t step) {
  for (bool is_last_look = false;
       gate_.done.await_above(step, std::chrono::milliseconds(10)) <= step;) {
    if (std::exchange(is_last_look, has_ended_)) return false;
  }
  std::vector<std::span<const std::byte>> outputs;
  for (const v1::Argument& argument : request_.arguments()) {
    if (!wire::has_output(argument)) continue;
    const std::size_t bytes = wire::output_bytes_of(argument);
    const std::size_t start = request_.runs(0).output_offsets(static_cast<int>(outputs.size()));
    outputs.emplace_back(memory_.subspan(start + step * bytes, bytes));
  }
  v1::RunResponse message;
  message.mutable_step();
  return write_(message) &&
         wire::send_chunks(outputs, *message.mutable_data(), [&] { return write_(message); });
}

}  // namespace sil::service
