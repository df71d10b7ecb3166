#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "common/numbers/element_type.h"
#include "target-agent/emulator/memory/unset_bytes.h"

namespace sil::emulator {

struct Access;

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

  static constexpr std::size_t kPageBytes = 1024;

  // What the race detector keeps of kPageBytes of the region, in cells of 2^shift bytes.
  struct Page {
    // Each is null, or has an access for each cell.
    std::array<Access*, 3> accesses{};
    // Instead, if each cell has been used only by the thread after that of the cell before: the
    // write and the read of the first.
    Access* strides = nullptr;
    // Wider than any cell, until the page is first accessed.
    unsigned shift = 5;
    bool is_given_up = false;
  };

  // It is valid only in the launch that began at `since`.
  struct History {
    std::vector<Page> pages;
    std::uint64_t since = 0;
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
    poison = pattern;
    unset.mark_all(bytes.size());
  }

  std::span<std::byte> bytes;
  std::string name;
  ElementType type{Scalar::u8, 1};
  Kind kind = Kind::kGlobal;
  // Whether `name` is that of one of the test's arguments.
  bool is_argument = false;
  // It lies between guard pages of ours, and so shares its pages with nothing.
  bool has_own_pages = false;
  std::uint8_t poison = 0;
  // While there are any, the checks have not heard of all its accesses.
  unsigned open_leases = 0;
  UnsetBytes unset;
  History history;
};

}  // namespace sil::emulator
