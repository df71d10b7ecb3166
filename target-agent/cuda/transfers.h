#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "target-agent/cuda/pinned_memory.h"
#include "target-agent/cuda/service_kernels.h"

namespace sil::cuda {

// Copies, fills and checks of device memory, on a stream of their own. Small ones are gathered and
// done by one kernel, so a small case costs a few driver calls however many arrays it has. What is
// asked for between two calls of submit() runs in any order. Host ranges lie in `pinned`'s memory.
class Transfers {
 public:
  // Gets the offset of the first byte that differs.
  using OnDifference = std::function<void(std::size_t offset)>;

  Transfers(const ServiceKernels& kernels, PinnedMemory& pinned);

  void upload(Address to, std::span<const std::byte> from);
  void download(std::span<std::byte> to, Address from);
  void fill(Address start, std::size_t bytes, std::byte value);
  void expect_copy(Address start, std::span<const std::byte> original, OnDifference report);
  void expect_filled(Address start, std::size_t bytes, std::byte value, OnDifference report);

  void submit();

  // Submits, waits, and reports differences.
  void finish();

  // Forgets what was asked for, after an exception.
  void discard();

  [[nodiscard]] Stream stream() const { return stream_; }

 private:
  struct Expectation {
    Address start;
    std::size_t bytes;
    const std::byte* original;  // Null to expect `value`.
    std::byte value;
    OnDifference report;
  };

  void add_step(Address target, Address source, std::byte value, std::size_t bytes, Address flag);
  // Returns the address of its flag.
  Address expect(Expectation expectation);
  [[nodiscard]] std::optional<std::size_t> first_difference(const Expectation& expectation) const;

  const ServiceKernels& kernels_;
  PinnedMemory& pinned_;
  Stream stream_ = nullptr;
  std::uint32_t* flags_ = nullptr;
  Address flags_on_device_ = 0;
  std::vector<MemoryStep> steps_;
  std::vector<Expectation> expectations_;
};

}  // namespace sil::cuda
