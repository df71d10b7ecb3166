#pragma once

#include <cstddef>
#include <memory>

namespace sil::os {

// A range of address space, unmapped at the end.
class Mapping {
 public:
  Mapping() = default;

  // Both throw std::bad_alloc. Reserved space can't be touched until it is opened.
  static Mapping reserve(std::size_t bytes);
  static Mapping of_file(int fd, std::size_t bytes);

  // Makes whole pages readable and writable. Throws std::bad_alloc.
  void open(std::size_t offset, std::size_t bytes) const;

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

std::size_t page_size();

// The machine's memory, or the control group's limit where that is lower.
std::size_t memory_size();

constexpr std::size_t round_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

}  // namespace sil::os
