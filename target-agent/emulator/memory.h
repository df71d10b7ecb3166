#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "target-agent/worker/host_array.h"

namespace sil::emulator {

enum class Space { kDevice, kManaged, kPinned, kRegistered, kSymbol };

struct Allocation {
  std::span<std::byte> bytes;
  Space space;
  // Null where the memory is not ours to free: an argument, a variable or a registered range.
  std::unique_ptr<worker::HostArray> storage;
};

// All the memory that the device knows. Any other address is pageable host memory.
class Memory {
 public:
  // Poisoned, guarded and aligned to 256 bytes. Throws std::bad_alloc.
  std::byte* allocate(const std::string& name, std::size_t bytes, Space space, const v1::Run& run);
  void adopt(std::span<std::byte> bytes, Space space);
  // `start` is that of an allocation. Returns a fault if its canaries were overwritten.
  std::optional<v1::Fault> release(const void* start);
  // Frees all that allocate() gave.
  void release_owned();

  // The allocation that holds `address`, or null.
  [[nodiscard]] const Allocation* find(const void* address) const;
  [[nodiscard]] std::size_t available() const;

  [[nodiscard]] std::optional<v1::Fault> check_canaries() const;
  [[nodiscard]] std::optional<v1::Fault> explain_address(const void* address) const;

 private:
  std::map<const void*, Allocation> allocations_;
  std::size_t allocated_ = 0;
};

// Whether `address` lies in a loaded file, as those of __device__ and __constant__ variables do.
bool is_static_variable(const void* address);

// The size of the emulated device's memory.
std::size_t device_memory_bytes();

}  // namespace sil::emulator
