#include "host/tensor/tensor.h"

#include <atomic>
#include <cstring>

#include "common/base/parallel.h"
#include "common/os/large_arrays.h"

namespace sil {

Tensor::Tensor(os::SharedArena& arena, Scalar scalar, std::size_t count)
    : Tensor(untouched(arena, scalar, count)) {
  os::use_huge_pages(bytes());
}

Tensor Tensor::untouched(os::SharedArena& arena, Scalar scalar, std::size_t count) {
  Tensor tensor;
  tensor.arena_ = &arena;
  tensor.block_ = std::make_shared<os::SharedArena::Block>(arena.allocate(count * size_of(scalar)));
  tensor.scalar_ = scalar;
  tensor.count_ = count;
  return tensor;
}

Number Tensor::number(std::size_t index) const {
  return visit_scalar(scalar_, [&]<class T>(std::type_identity<T>) -> Number {
    T stored;
    std::memcpy(&stored, at(index), sizeof stored);
    if constexpr (std::is_same_v<T, std::uint64_t>) {
      return stored;
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<std::int64_t>(stored);
    } else {
      return static_cast<double>(stored);
    }
  });
}

double Tensor::value(std::size_t index) const {
  // Wanted values are doubles, and sampled often.
  if (scalar_ == Scalar::f64) return *reinterpret_cast<const double*>(at(index));
  return std::visit([](auto number) { return static_cast<double>(number); }, number(index));
}

const double* Tensor::read(std::size_t first, std::span<double> buffer) const {
  if (scalar_ == Scalar::f64) return reinterpret_cast<const double*>(at(first));
  convert(scalar_, at(first), Scalar::f64, buffer.data(), buffer.size());
  return buffer.data();
}

Tensor Tensor::slice(std::size_t first, std::size_t count) const {
  Tensor piece = *this;
  piece.first_ += first;
  piece.count_ = count;
  return piece;
}

Tensor Tensor::copy_as(Scalar scalar) const {
  Tensor copy(*arena_, scalar, count_);
  parallel_for(count_, kPieceNumbers, [&](std::size_t begin, std::size_t end) {
    convert(scalar_, at(begin), scalar, copy.at(begin), end - begin);
  });
  return copy;
}

bool same_bits(const Tensor& a, const Tensor& b) {
  if (a.bytes().data() == b.bytes().data()) return a.bytes().size() == b.bytes().size();
  std::atomic<bool> same = a.bytes().size() == b.bytes().size();
  parallel_for(a.bytes().size(), 8 * kPieceNumbers, [&](std::size_t begin, std::size_t end) {
    if (same && std::memcmp(&a.bytes()[begin], &b.bytes()[begin], end - begin) != 0) same = false;
  });
  return same;
}

}  // namespace sil
