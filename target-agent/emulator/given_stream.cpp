#include "target-agent/emulator/given_stream.h"

#include <algorithm>
#include <utility>

#include "target-agent/worker/placement.h"

namespace sil::emulator {

cudaStream_t GivenStream::handle() {
  if (handle_ == nullptr || state_.streams.find(handle_) == nullptr)
    handle_ = state_.streams.create(cudaStreamNonBlocking);
  return handle_;
}

void GivenStream::start_call(const worker::Call& call, Placed placed) {
  // `init` is given no stream, so its caller must wait for it.
  cudaDeviceSynchronize();
  if (call.run.schedule() != v1::Run::REVERSED) return;
  std::vector<std::pair<std::span<std::byte>, std::vector<std::byte>>> contents;
  for (const worker::Operand& operand : call.operands) {
    if (!operand.is_in(v1::Argument::DEVICE)) continue;
    const std::span<std::byte> bytes = placed[operand.index];
    contents.emplace_back(bytes, std::vector(bytes.begin(), bytes.end()));
    // Zeros are safe as indices, so that an early read gives a wrong result and no crash.
    if (wire::has_input(operand.argument)) std::ranges::fill(bytes, std::byte{0});
  }
  state_.streams.enqueue_held(state_.stream(handle_), [contents = std::move(contents)] {
    for (const auto& [bytes, content] : contents) std::ranges::copy(content, bytes.begin());
  });
}

void GivenStream::finish(const worker::Call& call, Placed placed) {
  cudaStreamSynchronize(handle());
  taken_.clear();
  if (state_.streams.is_idle() || !wire::is_checked(call.run)) return;
  taken_.resize(placed.size());
  for (const worker::Operand& operand : call.operands) {
    if (wire::has_output(operand.argument))
      taken_[operand.index].assign(placed[operand.index].begin(), placed[operand.index].end());
  }
}

void GivenStream::report_late_writes(const worker::Call& call, Placed placed) {
  for (std::size_t i = 0; i < taken_.size(); ++i) {
    if (!std::equal(taken_[i].begin(), taken_[i].end(), placed[i].begin()))
      state_.report(worker::written_after_stream(call.operands[i].argument.name()));
  }
  taken_.clear();
}

}  // namespace sil::emulator
