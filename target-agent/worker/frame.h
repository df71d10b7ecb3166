#pragma once

#include <array>
#include <memory_resource>
#include <span>
#include <vector>

#include "target-agent/include/silpil/module.h"
#include "target-agent/worker/backend.h"

namespace sil::worker {

// What one call of a function is given, and what it gives back. Values and sizes are filled in from
// the start; a backend adds the addresses of arrays and streams.
class Frame : private sil_module::Context {
 public:
  // Both must outlive it.
  Frame(const Call& call, const sil_module::Function& function);
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  void point(std::size_t operand, void* address);
  // For an array in host memory whose elements have been converted to another size.
  void point(std::size_t operand, void* address, std::size_t element_bytes);
  // Where a VALUE lies. It has room for any number or vector.
  [[nodiscard]] std::byte* value(std::size_t operand) const;

  // Adds a fault to `result` for an output of the wrong shape, and the like.
  void invoke(v1::RunResult& result);

  [[nodiscard]] const std::byte* returned() const { return slots_.back().data()->bytes.data(); }
  // The cudaError_t that was returned, or 0 if the function returns something else.
  [[nodiscard]] int returned_error() const;
  // Stores what was returned as the RESULT operand, if there is one.
  void store_result() const;

 private:
  struct alignas(64) Slot {
    std::array<std::byte, 64> bytes{};
  };

  // Whether the SIZE operand with this index makes a row of a vector.
  [[nodiscard]] bool is_row(std::size_t operand) const;
  void fill_size(std::size_t operand);
  void deliver_by_size(std::size_t operand);
  void accept(unsigned operand, const void* data, std::span<const std::uint64_t> shape);
  void add_fault(v1::Fault::Kind kind, unsigned operand, const std::string& message);

  const Call& call_;
  const sil_module::Function& function_;
  // A frame is made for each step, and the heap would cost more than a small call does.
  std::array<std::byte, 8192> room_;
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
  // By operand, and then one for what is returned.
  std::pmr::vector<std::pmr::vector<Slot>> slots_;
  std::pmr::vector<void*> addresses_;
  std::pmr::vector<sil_module::Array> arrays_;
  std::pmr::vector<std::size_t> element_bytes_;
  v1::RunResult* result_ = nullptr;
};

}  // namespace sil::worker
