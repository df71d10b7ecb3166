#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "common/numbers/axes.h"
#include "common/numbers/scalar.h"
#include "common/os/shared_arena.h"
#include "host/result/result.h"

namespace sil {

// A flat array of numbers in shared memory, where a local worker reads and writes it in place. The
// lanes of a vector type count singly. Copies share the memory.
class Tensor {
 public:
  Tensor() = default;
  // Its contents are arbitrary. Throws std::bad_alloc.
  Tensor(os::SharedArena& arena, Scalar scalar, std::size_t count);
  // The same, but it costs no memory until it is written, which it may never be.
  static Tensor untouched(os::SharedArena& arena, Scalar scalar, std::size_t count);

  explicit operator bool() const { return block_ != nullptr; }

  [[nodiscard]] Scalar scalar() const { return scalar_; }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::span<std::byte> bytes() const { return {at(0), count_ * size_of(scalar_)}; }
  [[nodiscard]] std::byte* at(std::size_t index) const {
    return block_->data() + (first_ + index) * size_of(scalar_);
  }
  [[nodiscard]] std::size_t offset() const { return block_->offset() + first_ * size_of(scalar_); }
  [[nodiscard]] os::SharedArena& arena() const { return *arena_; }

  [[nodiscard]] Number number(std::size_t index) const;
  [[nodiscard]] double value(std::size_t index) const;

  // Numbers from `first` on, as doubles: in `buffer`, or in place if they are doubles already.
  [[nodiscard]] const double* read(std::size_t first, std::span<double> buffer) const;

  // These share its memory. The second is one of `parts` equal parts.
  [[nodiscard]] Tensor slice(std::size_t first, std::size_t count) const;
  [[nodiscard]] Tensor part(std::size_t index, std::size_t parts) const {
    return slice(index * (count_ / parts), count_ / parts);
  }

  // Its numbers come from a file, so other cases and runs will have the same.
  [[nodiscard]] bool recurs() const { return recurs_; }
  void set_recurs(bool recurs) { recurs_ = recurs; }

  // Of an output whose function has told its size: the leading box of the array that it has filled,
  // with only zeros if that is nothing. Else empty.
  [[nodiscard]] const Shape& box() const { return box_; }
  void set_box(Shape box) { box_ = std::move(box); }

  // Rounded to `scalar`, in new memory.
  [[nodiscard]] Tensor copy_as(Scalar scalar) const;

 private:
  os::SharedArena* arena_ = nullptr;
  std::shared_ptr<os::SharedArena::Block> block_;
  Scalar scalar_ = Scalar::u8;
  std::size_t first_ = 0;
  std::size_t count_ = 0;
  bool recurs_ = false;
  Shape box_;
};

// One for each argument of a test; those that don't apply are empty.
using Tensors = std::vector<Tensor>;

bool same_bits(const Tensor& a, const Tensor& b);

// Loops take this many numbers at a time, so that their buffers stay in the first-level cache, and
// hand a thread this many.
constexpr std::size_t kBlockNumbers = 512;
constexpr std::size_t kPieceNumbers = 64 * kBlockNumbers;

}  // namespace sil
