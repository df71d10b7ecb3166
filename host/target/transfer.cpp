#include "host/target/transfer.h"

#include <algorithm>
#include <utility>

#include "proto/wire/arguments.h"

namespace sil::target {
namespace {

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

}  // namespace

// One by one, the parts of a small case's request cost more to allocate and free than its numbers.
std::shared_ptr<Transfer> new_transfer() {
  using google::protobuf::Arena;
  struct Stored {
    Arena arena{[] {
      google::protobuf::ArenaOptions options;
      options.start_block_size = 3072;
      return options;
    }()};
    Transfer transfer{*Arena::CreateMessage<v1::Case>(&arena)};
  };
  const auto stored = std::make_shared<Stored>();
  return {stored, &stored->transfer};
}

void pack(const Job& job, std::size_t first, std::size_t end) {
  const auto& [request, sent, received, packings, gate, bounded] = *job.transfer;
  for (const Packing& packing : packings) {
    if (!sent[packing.parameter]) continue;
    const std::size_t steps = request.arguments(static_cast<int>(packing.parameter)).per_step()
                                  ? wire::steps_of(request)
                                  : 1;
    for (std::size_t step = first; step < std::min(end, steps); ++step) {
      for_each_element(packing, sent[packing.parameter].part(step, steps),
                       job.inputs[packing.argument].part(step, steps),
                       [](std::byte* in_memory, const std::byte* by_index, std::size_t size) {
                         std::memcpy(in_memory, by_index, size);
                       });
    }
  }
}

void unpack(const Job& job, std::size_t run, std::size_t first, std::size_t end) {
  const auto& [request, sent, received, packings, gate, bounded] = *job.transfer;
  const std::size_t steps = wire::steps_of(request);
  for (const Packing& packing : packings) {
    for (std::size_t step = first; received[run][packing.parameter] && step < end; ++step) {
      for_each_element(packing, received[run][packing.parameter].part(step, steps),
                       job.outputs[run][packing.argument].part(step, steps),
                       [](const std::byte* in_memory, std::byte* by_index, std::size_t size) {
                         std::memcpy(by_index, in_memory, size);
                       });
    }
  }
}

void share_repeated_outputs(Job& job, std::size_t run, const v1::RunResult& result) {
  auto& [request, sent, received, packings, gate, bounded] = *job.transfer;
  for (const std::uint32_t parameter : result.repeated_outputs()) {
    if (!request.runs(static_cast<int>(run)).may_repeat() || !job.has_completed(0) ||
        parameter >= sent.size() || !received[0][parameter]) {
      throw std::invalid_argument("an output repeats none");
    }
    const Tensor unused = std::exchange(received[run][parameter], received[0][parameter]);
    for (Tensor& output : job.outputs[run]) {
      if (output && output.offset() == unused.offset()) output = received[0][parameter];
    }
  }
}

void take_boxes(Job& job, std::size_t run, const v1::RunResult& result) {
  for (const v1::RunResult::Box& box : result.boxes()) {
    const auto found = job.transfer->bounded.find(box.argument());
    if (found == job.transfer->bounded.end()) continue;
    const auto& whole = job.transfer->request.arguments(static_cast<int>(box.argument())).shape();
    if (!std::ranges::equal(box.shape(), whole, std::less_equal<>()))
      throw std::invalid_argument("an output is larger than its array");
    const auto [first, count] = found->second;
    for (std::size_t i = first; i < first + count; ++i)
      job.outputs[run][i].set_box({box.shape().begin(), box.shape().end()});
  }
}

}  // namespace sil::target
