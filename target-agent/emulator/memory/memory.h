#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "target-agent/emulator/memory/host_fence.h"
#include "target-agent/emulator/memory/region.h"
#include "target-agent/worker/host_array.h"

namespace sil::emulator {

enum class Space { kDevice, kManaged, kPinned, kRegistered, kSymbol };

struct Allocation {
  std::span<std::byte> bytes;
  Space space;
  // Null where the memory is not ours to free: an argument, a variable or a registered range.
  std::unique_ptr<worker::HostArray> storage;
  Region region;
  // What it lies in, if that has guard pages.
  const worker::HostArray* guards = nullptr;
};

// An allocation would fail even if no limit were set on the process.
struct DeviceIsFull : std::bad_alloc {};

// All the memory that the device knows. Any other address is pageable host memory.
class Memory {
 public:
  // Poisoned, guarded and aligned to 256 bytes. Throws DeviceIsFull, or another std::bad_alloc.
  std::byte* allocate(const std::string& name, std::size_t bytes, Space space, const v1::Run& run);
  void adopt(std::span<std::byte> bytes, Space space);
  // `region` describes the contents of `array`, which must outlive the allocation.
  void adopt_argument(Region region, Space space, const worker::HostArray& array);
  // Device code has got `block` from malloc or new.
  void add_heap_block(std::span<std::byte> block);
  // `start` is that of an allocation. Returns a fault if its canaries were overwritten.
  std::optional<v1::Fault> release(const void* start);
  void begin_run() { freed_in_run_ = 0; }
  // Frees all that allocate() gave.
  void release_owned();

  // The allocation that holds `address`, or null.
  [[nodiscard]] const Allocation* find(const void* address) const;
  [[nodiscard]] std::size_t available() const;
  // Those that have `guards`.
  std::vector<Allocation*> guarded_allocations();
  // Whether those are all that a kernel can reach.
  [[nodiscard]] bool is_all_guarded() const;

  // These give null, or nothing, where there is none. Variables are left to StaticMemory.
  Region* region_at(const void* address);
  [[nodiscard]] std::span<std::byte> heap_block_at(const void* address) const;
  // Among the allocations that were freed last.
  [[nodiscard]] const Region* find_freed(const void* address) const;
  // The region whose canaries or unmapped pages hold `address`.
  [[nodiscard]] const Region* guarding(const void* address) const;

  // The host has written `bytes` at `to`: a copy of those at `from`, or a fill if that is null.
  void note_write(const void* to, const void* from, std::size_t bytes);

  [[nodiscard]] std::optional<v1::Fault> check_canaries() const;
  [[nodiscard]] std::optional<v1::Fault> explain_address(const void* address) const;

  // It has all device and managed memory that lies between guard pages.
  HostFence fence;

 private:
  void add_to_fence(const Allocation& allocation);

  std::map<const void*, Allocation> allocations_;
  // They keep their addresses for a while, so that a stale pointer meets no new allocation.
  std::deque<Allocation> freed_;
  std::size_t freed_in_run_ = 0;
  std::map<const void*, std::span<std::byte>> heap_blocks_;
  std::size_t allocated_ = 0;
};

// Whether `address` lies in a loaded file, as those of __device__ and __constant__ variables do.
bool is_static_variable(const void* address);

// The size of the emulated device's memory.
std::size_t device_memory_bytes();

}  // namespace sil::emulator
