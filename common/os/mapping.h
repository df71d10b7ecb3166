#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "common/os/resource_limits.h"

namespace sil::os {

// A range of address space, unmapped at the end. What can't be had is an OutOfMemory.
class Mapping {
 public:
  Mapping() = default;

  // Reserved space can't be touched, and counts against no limit, until it is opened.
  static Mapping reserve(std::size_t bytes);
  // A huge page of a file can only be mapped at a multiple of its size, where this one starts.
  static Mapping reserve_for_huge_pages(std::size_t bytes);

  // These open whole pages that are not open yet. The first makes them readable and writable.
  void open(std::size_t offset, std::size_t bytes) const;
  // They show the file from the same offset.
  void open_file(int fd, std::size_t offset, std::size_t bytes) const;
  // Only where are_mappings_limited(). The system opens more below them as they are touched, down
  // to the page at `floor`, which stays closed.
  void open_growing_stack(std::size_t floor, std::size_t offset, std::size_t bytes) const;

  [[nodiscard]] std::byte* data() const { return memory_.get(); }
  [[nodiscard]] std::size_t size() const { return memory_ ? memory_.get_deleter().bytes : 0; }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(std::byte* start) const noexcept;
  };
  Mapping(void* start, std::size_t bytes);

  std::unique_ptr<std::byte, Unmap> memory_;
};

// Gives back the open pages of a Mapping that hold `bytes`. Their addresses stay reserved.
void close_pages(std::span<std::byte> bytes);

std::size_t page_size();

constexpr std::size_t round_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

}  // namespace sil::os
