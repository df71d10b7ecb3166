#include "target-agent/worker/host_array.h"

#include <algorithm>
#include <cstring>

#include "target-agent/worker/placement.h"

namespace sil::worker {
namespace {

// Unmapped space on each side. It costs no memory, and catches an index that is far off too.
constexpr std::size_t kGuardBytes = std::size_t{16} << 20;

struct Canaries {
  std::span<std::byte> before;
  std::span<std::byte> after;
};

Canaries canaries_around(std::span<std::byte> array, std::span<std::byte> room) {
  const std::size_t start = array.data() - room.data();
  const std::size_t end = start + array.size();
  return {room.first(start).last(std::min(start, kCanaryBytes)),
          room.subspan(end, std::min(room.size() - end, kCanaryBytes))};
}

}  // namespace

void fill(std::span<std::byte> bytes, const Operand& operand, const v1::Run& run) {
  if (operand.carries_over) return;
  if (operand.input.empty()) {
    std::memset(bytes.data(), poison_for(operand.role(), run), bytes.size());
  } else {
    std::memcpy(bytes.data(), operand.input.data(), bytes.size());
  }
}

void take(std::span<const std::byte> bytes, const Operand& operand, v1::RunResult& result) {
  const std::span<const std::byte> earlier = operand.earlier_output;
  if (!earlier.empty() && std::memcmp(bytes.data(), earlier.data(), earlier.size()) == 0) {
    operand.note_repeat(result);
  } else {
    std::copy_n(bytes.begin(), operand.output.size(), operand.output.begin());
  }
  if (operand.role() == v1::Argument::IN && !bytes.empty() &&
      std::memcmp(bytes.data(), operand.input.data(), bytes.size()) != 0) {
    const auto changed = std::mismatch(bytes.begin(), bytes.end(), operand.input.begin()).first;
    *result.add_faults() =
        input_modified(operand.argument.name(), operand.type, changed - bytes.begin());
  }
}

void HostArray::make_room(std::size_t bytes) {
  const std::size_t room = os::round_up(std::max<std::size_t>(bytes, 1), os::page_size());
  if (room <= open_.size()) return;
  open_ = bytes_ = {};
  mapping_ = {};
  allocated_.reset();
  if (room > os::memory_size()) throw os::OutOfMemory();
  if (allocator_) {
    allocated_ = allocator_(room);
    open_ = {allocated_.get(), room};
    return;
  }
  mapping_ = os::Mapping::reserve(room + 2 * kGuardBytes);
  mapping_.open(kGuardBytes, room);
  open_ = {mapping_.data() + kGuardBytes, room};
}

std::span<std::byte> HostArray::place(const std::string& name, ElementType type, std::size_t bytes,
                                      const v1::Run& run, std::size_t slice_bytes) {
  const std::size_t margin = allocator_ || is_padded_ ? kCanaryBytes : 0;
  make_room(slice_bytes + bytes + 2 * margin);
  name_ = name;
  type_ = type;
  canary_ = canary_for(run);
  bytes_ = open_.subspan(
      margin + slice_bytes + offset_in(open_.size() - 2 * margin, bytes, type, run), bytes);
  const Canaries canaries = canaries_around(bytes_, open_);
  std::fill(canaries.before.begin(), canaries.before.end(), canary_);
  std::fill(canaries.after.begin(), canaries.after.end(), canary_);
  return bytes_;
}

std::span<std::byte> HostArray::stage(const Operand& operand, const v1::Run& run) {
  if (operand.carries_over) return bytes_;
  place(operand.argument.name(), operand.type, operand.bytes, run, operand.slice_bytes);
  fill(bytes_, operand, run);
  return bytes_;
}

void HostArray::collect(const Operand& operand, v1::RunResult& result) const {
  if (auto fault = check_canaries()) *result.add_faults() = *std::move(fault);
  take(bytes_, operand, result);
}

std::optional<v1::Fault> HostArray::check_canaries() const {
  const Canaries canaries = canaries_around(bytes_, open_);
  for (const std::span<std::byte> canary : {canaries.after, canaries.before}) {
    const bool intact =
        canary.empty() || (canary[0] == canary_ &&
                           std::memcmp(canary.data(), canary.data() + 1, canary.size() - 1) == 0);
    if (intact) continue;
    const auto damaged =
        std::find_if(canary.begin(), canary.end(), [&](std::byte b) { return b != canary_; });
    return out_of_bounds(name_, type_, bytes_.size(), &*damaged - bytes_.data(), "wrote");
  }
  return std::nullopt;
}

std::optional<v1::Fault> HostArray::explain_address(const void* address) const {
  const auto* byte = static_cast<const std::byte*>(address);
  if (byte < mapping_.data() || byte >= mapping_.data() + mapping_.size()) return std::nullopt;
  return out_of_bounds(name_, type_, bytes_.size(), byte - bytes_.data(), "accessed");
}

}  // namespace sil::worker
