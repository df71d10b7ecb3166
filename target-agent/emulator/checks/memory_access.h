#pragma once

#include <cstddef>
#include <cstdint>

namespace sil::emulator {

enum class Mode : std::uint8_t {
  kRead,
  kVolatileRead,
  kWrite,
  // A plain write by a thread that has passed a fence. It may set a flag or open a lock.
  kFencedWrite,
  // A plain write of the value that an unordered write had left there.
  kAgreedWrite,
  kVolatileWrite,
  // An atomic that ignores the old value.
  kExchange,
  kAtomic,
};
constexpr bool writes(Mode mode) { return mode >= Mode::kWrite; }
// Such accesses are meant to meet each other.
constexpr bool is_strong(Mode mode) {
  return mode == Mode::kVolatileRead || mode >= Mode::kVolatileWrite;
}

// A load, store or atomic that the running thread is about to make.
struct MemoryAccess {
  const void* address;
  std::size_t bytes;
  Mode mode;
  // What leads to the source line: the return address of the hook, or in translated PTX a Site.
  const void* code;
};

// The same plain access by `count` consecutive threads, each to the element after the last one's.
// They lie in one page of a region, and no thread synchronises in between.
struct Stride {
  // Those with the lowest address.
  MemoryAccess first;
  std::uint32_t first_thread;
  std::size_t count;
  // As the Clock stood.
  std::uint64_t time;
  // They are loads that count on nothing writing there during the launch.
  bool is_read_only;
};

}  // namespace sil::emulator
