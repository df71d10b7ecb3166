#pragma once

#include <functional>
#include <memory>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/os/mapping.h"
#include "target-agent/worker/backend.h"

namespace sil::worker {

// Sets `bytes` to the operand's input or to the run's poison, unless it carries over.
void fill(std::span<std::byte> bytes, const Operand& operand, const v1::Run& run);

// Stores `bytes` as the operand's output, or adds a fault if it is an IN array that has changed.
void take(std::span<const std::byte> bytes, const Operand& operand, v1::RunResult& result);

// An array in ordinary memory as the user's code gets it: between unmapped pages, with canaries in
// the gaps. Its pages are reused from run to run.
class HostArray {
 public:
  // Gives this many bytes, aligned to a page. Throws std::bad_alloc.
  using Allocator = std::function<std::shared_ptr<std::byte>(std::size_t)>;

  HostArray() = default;
  // In special memory, which has canaries around it but no unmapped pages.
  explicit HostArray(Allocator allocator) : allocator_(std::move(allocator)) {}

  // From the next placement on, canaries lie on both sides, so that a near miss does not fault.
  void set_padded(bool is_padded) { is_padded_ = is_padded; }

  // Makes room for an array of `type`, where `run` places it, and sets the canaries.
  std::span<std::byte> place(const std::string& name, ElementType type, std::size_t bytes,
                             const v1::Run& run, std::size_t slice_bytes = 0);

  // Places an operand, and fills it with its input or with the run's poison, unless it carries
  // over.
  std::span<std::byte> stage(const Operand& operand, const v1::Run& run);

  // After the run: stores the operand's output, and adds a fault for a damaged canary or a changed
  // IN array.
  void collect(const Operand& operand, v1::RunResult& result) const;

  [[nodiscard]] std::optional<v1::Fault> check_canaries() const;

  // A fault if `address` lies in the unmapped pages around this array.
  [[nodiscard]] std::optional<v1::Fault> explain_address(const void* address) const;

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }
  // All that is mapped: the array, and the gaps around it.
  [[nodiscard]] std::span<std::byte> pages() const { return open_; }

 private:
  void make_room(std::size_t bytes);

  Allocator allocator_;
  bool is_padded_ = false;
  std::shared_ptr<std::byte> allocated_;
  os::Mapping mapping_;
  std::span<std::byte> open_;
  std::span<std::byte> bytes_;
  std::string name_;
  ElementType type_;
  std::byte canary_{};
};

}  // namespace sil::worker
