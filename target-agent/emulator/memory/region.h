#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "common/numbers/element_type.h"

namespace sil::emulator {

struct Cell;

// An array or variable as the checks on device code see it.
struct Region {
  enum class Kind : std::uint8_t {
    kGlobal,
    kShared,
    // An `in` array. It can't race, since any change to it is a fault already.
    kInput,
    // The compiler's own data, constants and parameters.
    kUnchecked,
  };

  // The race detector's cells for a stretch of the region, each for 2^shift bytes.
  struct Page {
    Cell* cells = nullptr;
    unsigned shift = 0;
  };

  [[nodiscard]] std::size_t offset_of(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) -
           reinterpret_cast<std::uintptr_t>(bytes.data());
  }
  [[nodiscard]] bool holds(const void* address, std::size_t size = 1) const {
    return offset_of(address) < bytes.size() && size <= bytes.size() - offset_of(address);
  }
  // "x[12]".
  [[nodiscard]] std::string element_at(const void* address) const {
    return name + "[" + std::to_string(offset_of(address) / type.bytes()) + "]";
  }

  // From now on, follows which bytes have been written. All hold `pattern`.
  void mark_unset(std::uint8_t pattern) {
    constexpr std::size_t kLargestFollowed = std::size_t{256} << 20;
    poison = pattern;
    unset.assign(bytes.size() <= kLargestFollowed ? bytes.size() : 0, 1);
  }

  std::span<std::byte> bytes;
  std::string name;
  ElementType type{Scalar::u8, 1};
  Kind kind = Kind::kGlobal;
  // Whether `name` is that of one of the test's arguments.
  bool is_argument = false;
  std::uint8_t poison = 0;
  // 1 for each byte that nothing has written. Empty if all count as written.
  std::vector<std::uint8_t> unset;
  // They are valid only in the launch that began at `pages_since`.
  std::vector<Page> pages;
  std::uint64_t pages_since = 0;
};

}  // namespace sil::emulator
