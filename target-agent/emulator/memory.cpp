#include "target-agent/emulator/memory.h"

#include <dlfcn.h>

#include <cstring>

namespace sil::emulator {
namespace {

// These faults concern the user's own buffers, not the test's arguments.
std::optional<v1::Fault> without_argument(std::optional<v1::Fault> fault) {
  if (fault) fault->clear_argument();
  return fault;
}

}  // namespace

bool is_static_variable(const void* address) {
  Dl_info file{};
  return ::dladdr(address, &file) != 0;
}

std::size_t device_memory_bytes() {
  static const std::size_t bytes = os::memory_size() / 2;
  return bytes;
}

std::byte* Memory::allocate(const std::string& name, std::size_t bytes, Space space,
                            const v1::Run& run) {
  if (bytes > available()) throw std::bad_alloc();
  v1::Run aligned = run;
  aligned.clear_alignment();
  auto storage = std::make_unique<worker::HostArray>();
  const std::span<std::byte> placed = storage->place(name, {Scalar::u8, 1}, bytes, aligned);
  std::memset(placed.data(), static_cast<int>(run.poison()), bytes);
  allocations_[placed.data()] = {placed, space, std::move(storage)};
  allocated_ += bytes;
  return placed.data();
}

void Memory::adopt(std::span<std::byte> bytes, Space space) {
  allocations_[bytes.data()] = {bytes, space, nullptr};
}

std::optional<v1::Fault> Memory::release(const void* start) {
  const auto node = allocations_.extract(start);
  if (node.empty() || !node.mapped().storage) return std::nullopt;
  allocated_ -= node.mapped().bytes.size();
  return without_argument(node.mapped().storage->check_canaries());
}

void Memory::release_owned() {
  std::erase_if(allocations_, [](const auto& entry) {
    return entry.second.storage || entry.second.space == Space::kRegistered;
  });
  allocated_ = 0;
}

const Allocation* Memory::find(const void* address) const {
  auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return nullptr;
  const Allocation& allocation = (--after)->second;
  const std::size_t offset = static_cast<const std::byte*>(address) - allocation.bytes.data();
  return offset == 0 || offset < allocation.bytes.size() ? &allocation : nullptr;
}

std::size_t Memory::available() const { return device_memory_bytes() - allocated_; }

std::optional<v1::Fault> Memory::check_canaries() const {
  for (const auto& [start, allocation] : allocations_) {
    if (!allocation.storage) continue;
    if (auto fault = allocation.storage->check_canaries()) return without_argument(fault);
  }
  return std::nullopt;
}

std::optional<v1::Fault> Memory::explain_address(const void* address) const {
  for (const auto& [start, allocation] : allocations_) {
    if (!allocation.storage) continue;
    if (auto fault = allocation.storage->explain_address(address)) return without_argument(fault);
  }
  return std::nullopt;
}

}  // namespace sil::emulator
