#include "target-agent/cuda/given_stream.h"

#include <algorithm>

#include "common/os/mapping.h"
#include "target-agent/cuda/device.h"
#include "target-agent/worker/placement.h"

namespace sil::cuda {
namespace {

using namespace std::chrono_literals;

// Of each array. Stray work hardly spares the start, and a copy of it all might not fit.
constexpr std::size_t kMostCopied = std::size_t{64} << 20;

// This keeps a run of thousands of steps quick.
constexpr unsigned kMostStepsHeld = 8;

// An entry that waits for its stream waits for the gate's limit. So that is only as long as the
// entry should need to queue all its work, and short enough for a GPU that drives a display.
constexpr auto kLeastHold = 1ms;
constexpr auto kLongestHold = 200ms;

// For the work that the entry queued last, which StreamDisturber delays by less than this.
constexpr auto kHeadStart = 1200us;

// Between an array and its copy.
MemoryStep step_between(Address target, Address source, const worker::Operand& operand) {
  const std::size_t bytes = std::min(operand.bytes, kMostCopied);
  const std::uint32_t unit = (target | source | bytes) % 4 == 0 ? 4 : 1;
  return {.target = target, .source = source, .units = bytes / unit, .unit_bytes = unit};
}

// On older Jetsons, the host may touch no managed memory while any kernel runs, even one of ours.
bool needs_idle_gpu(const worker::Call& call) {
  static const bool is_concurrent = attribute(kConcurrentManagedAccess) != 0;
  return !is_concurrent && std::ranges::any_of(call.operands, [](const worker::Operand& operand) {
    return operand.is_in(v1::Argument::MANAGED);
  });
}

}  // namespace

GivenStream::GivenStream(const ServiceKernels& kernels)
    : kernels_(kernels), gate_(kernels), flag_(MappedMemory::allocate(sizeof(std::uint32_t))) {
  check(driver().cuStreamCreate(&stream_, kNonBlocking), "make a stream");
}

void GivenStream::start_call(const worker::Call& call, Addresses addresses) {
  copy_of_.clear();
  if (call.run.schedule() == v1::Run::NATURAL) return;
  make_room(call, addresses);
  if (call.is_first) steps_held_ = 0;
  if (call.run.schedule() == v1::Run::REVERSED && steps_held_++ < kMostStepsHeld &&
      !needs_idle_gpu(call))
    make_arrays_late(call, addresses);
}

void GivenStream::make_room(const worker::Call& call, Addresses addresses) {
  std::size_t needed = 0;
  for (const worker::Operand& operand : call.operands) {
    copy_of_.push_back(needed);
    if (addresses[operand.index] != 0)
      needed += os::round_up(std::min(operand.bytes, kMostCopied), worker::kMallocAlignment);
  }
  if (!copies_ || needed > capacity_) {
    free_copies();
    const std::size_t room = os::round_up(needed + 1, std::size_t{2} << 20);
    copies_.emplace(room);
    capacity_ = room;
  }
  for (Address& copy : copy_of_) copy += copies_->address();
}

void GivenStream::make_arrays_late(const worker::Call& call, Addresses addresses) {
  std::vector<MemoryStep> saves;
  std::vector<MemoryStep> clears;
  std::vector<MemoryStep> restores;
  for (const worker::Operand& operand : call.operands) {
    if (!operand.is_in(v1::Argument::DEVICE)) continue;
    const Address array = addresses[operand.index];
    saves.push_back(step_between(copy_of_[operand.index], array, operand));
    restores.push_back(step_between(array, copy_of_[operand.index], operand));
    // Zeros are safe as indices, so that an early read gives a wrong result and no crash.
    if (wire::has_input(operand.argument)) clears.push_back(step_between(array, 0, operand));
  }
  if (saves.empty()) return;
  kernels_.run(saves, stream_);
  kernels_.run(clears, stream_);
  check(driver().cuStreamSynchronize(stream_), "wait for the GPU");
  gate_.close(stream_,
              std::min<std::chrono::nanoseconds>(kLeastHold + 2 * usual_time_, kLongestHold));
  kernels_.delay(kHeadStart, stream_);
  kernels_.run(restores, stream_);
}

std::vector<std::pair<unsigned, MemoryStep>> GivenStream::outputs_of(const worker::Call& call,
                                                                     Addresses addresses) const {
  std::vector<std::pair<unsigned, MemoryStep>> outputs;
  for (unsigned i = 0; i < copy_of_.size(); ++i) {
    if (addresses[i] != 0 && wire::has_output(call.operands[i].argument))
      outputs.emplace_back(i, step_between(copy_of_[i], addresses[i], call.operands[i]));
  }
  return outputs;
}

void GivenStream::call_returned(const worker::Call& call, Addresses addresses,
                                std::chrono::nanoseconds took) {
  gate_.open();
  if (call.run.schedule() == v1::Run::NATURAL) usual_time_ = took;
  try {
    for (const auto& [operand, step] : outputs_of(call, addresses))
      kernels_.run({&step, 1}, stream_);
  } catch (const DriverError&) {
    // The entry has broken the stream or the context, which its caller meets next.
    copy_of_.clear();
  }
}

void GivenStream::report_late_writes(const worker::Call& call, Addresses addresses,
                                     v1::RunResult& result) {
  auto& differs = *reinterpret_cast<std::uint32_t*>(flag_.bytes.data());
  for (auto [operand, step] : outputs_of(call, addresses)) {
    differs = 0;
    step.flag = flag_.on_device;
    kernels_.run({&step, 1}, stream_);
    check(driver().cuStreamSynchronize(stream_), "wait for the GPU");
    if (differs == 0) continue;
    *result.add_faults() = worker::written_after_stream(call.operands[operand].argument.name());
    return;
  }
}

}  // namespace sil::cuda
