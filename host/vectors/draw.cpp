#include "host/vectors/draw.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "common/base/bug.h"
#include "common/base/parallel.h"
#include "common/numbers/axes.h"
#include "common/numbers/number_types.h"
#include "common/numbers/vectorised.h"
#include "host/vectors/number.h"
#include "host/vectors/random.h"

namespace sil::vectors {
namespace {

constexpr std::size_t kPiece = 64 * kBlockSize;

struct Interval {
  double lo;
  double hi;
};

// The next number of a floating-point type below `value`, which is one.
double below(double value, Scalar scalar) {
  return value - format_of(scalar).spacing(value > 0 ? std::nextafter(value, 0.0) : value);
}

// The numbers of a floating-point type from `lo` up to, but without, `hi`: a kernel may well use
// uniform(0, 256) to index 256 cells.
Interval inside(double lo, double hi, Scalar scalar) {
  Interval inner = {rounded(lo, scalar), rounded(hi, scalar)};
  const double nearest = inner.lo;
  if (inner.lo < lo) inner.lo = -below(-inner.lo, scalar);
  if (inner.hi >= hi) inner.hi = below(inner.hi, scalar);
  return inner.lo <= inner.hi ? inner : Interval{nearest, nearest};
}

// The doubles that convert to finite numbers of the type.
Interval finite_range(Scalar scalar) {
  if (is_floating(scalar)) return {-format_of(scalar).largest, format_of(scalar).largest};
  const Limits limits = limits_of(scalar);
  return {static_cast<double>(limits.lowest),
          std::floor(std::nextafter(static_cast<double>(limits.highest + 1), 0.0))};
}

SIL_VECTORISED void interpolate(Block<double>& values, Interval ends, Interval bounds) {
  // In this form the widest interval does not overflow.
  for (double& value : values) {
    value = std::min(std::max(ends.lo * (1 - value) + ends.hi * value, bounds.lo), bounds.hi);
  }
}

SIL_VECTORISED void scale(Block<double>& values, double factor, double offset, Interval bounds) {
  for (double& value : values) {
    value = std::min(std::max(value * factor + offset, bounds.lo), bounds.hi);
  }
}

template <class To, class From>
[[gnu::always_inline]] inline void cast_each(const Block<From>& values, std::span<std::byte> out) {
  auto* destination = reinterpret_cast<To*>(out.data());
  const std::size_t count = out.size() / sizeof(To);
  for (std::size_t i = 0; i < count; ++i) destination[i] = static_cast<To>(values[i]);
}

SIL_VECTORISED void store_reals(Block<double>& values, Scalar scalar, std::span<std::byte> out) {
  if (scalar == Scalar::f32) return cast_each<float>(values, out);
  if (!is_floating(scalar)) {
    for (double& value : values) value = std::rint(value);
  }
  convert(Scalar::f64, values.data(), scalar, out.data(), out.size() / size_of(scalar));
}

// Adds modulo 2^64 and keeps the low bytes, which suits signed and unsigned types alike.
SIL_VECTORISED void store_integers(Block<std::uint64_t>& values, std::uint64_t offset,
                                   std::size_t size, std::span<std::byte> out) {
  for (std::uint64_t& value : values) value += offset;
  switch (size) {
    case 1: return cast_each<std::uint8_t>(values, out);
    case 2: return cast_each<std::uint16_t>(values, out);
    case 4: return cast_each<std::uint32_t>(values, out);
    default: return cast_each<std::uint64_t>(values, out);
  }
}

std::uint64_t bits_of(const Number& number) {
  return static_cast<std::uint64_t>(as_whole(number).value());
}

// Random choices, one after another.
class Dice {
 public:
  explicit Dice(std::uint64_t key) : key_(key) {}

  std::uint64_t below(std::uint64_t count) {
    if (thrown_ % kBlockSize == 0)
      random_integers({key_, thrown_ / kBlockSize}, UINT64_MAX, words_);
    return static_cast<std::uint64_t>(__uint128_t{words_[thrown_++ % kBlockSize]} * count >> 64);
  }

 private:
  std::uint64_t key_;
  std::uint64_t thrown_ = 0;
  Block<std::uint64_t> words_{};
};

class Drawing {
 public:
  Drawing(std::uint64_t key, Scalar scalar, std::span<std::byte> out)
      : key_(key), scalar_(scalar), size_(size_of(scalar)), count_(out.size() / size_), out_(out) {}

  void operator()(const Uniform& uniform) const {
    if (is_floating(scalar_)) {
      const Interval ends = {as_double(uniform.lo), as_double(uniform.hi)};
      const Interval bounds = inside(ends.lo, ends.hi, scalar_);
      fill_reals([&](BlockId id, Block<double>& values) {
        random_units(id, bits(), values);
        interpolate(values, ends, bounds);
      });
    } else {
      const std::uint64_t largest = bits_of(uniform.hi) - bits_of(uniform.lo);
      fill_integers(bits_of(uniform.lo), [&](BlockId id, Block<std::uint64_t>& values) {
        random_integers(id, largest, values);
      });
    }
  }

  void operator()(const Normal& normal) const {
    const Interval bounds = finite_range(scalar_);
    const std::size_t last = count_ - 1;
    fill_reals([&](BlockId id, Block<double>& values) {
      random_normals(id, bits(), values);
      if (id.number == 0) values[0] *= normal.ends_factor;
      if (id.number == last / kBlockSize && last > 0) {
        values[last % kBlockSize] *= normal.ends_factor;
      }
      scale(values, normal.deviation, normal.mean, bounds);
    });
  }

  void operator()(const Magnitudes& magnitudes) const {
    const Interval bounds = finite_range(scalar_);
    fill_reals([&](BlockId id, Block<double>& values) {
      random_magnitudes(id, bits(), magnitudes.lo, magnitudes.hi, values);
      scale(values, 1, 0, bounds);
    });
  }

  void operator()(const Constant& constant) const {
    alignas(64) std::array<std::byte, kBlockSize * sizeof(long double)> pattern{};
    store(constant.value, scalar_, pattern.data());
    for (std::size_t filled = size_; filled < kBlockSize * size_; filled *= 2) {
      std::memcpy(&pattern[filled], pattern.data(), filled);
    }
    each_block([&](BlockId /*id*/, std::span<std::byte> part) {
      std::memcpy(part.data(), pattern.data(), part.size());
    });
  }

  void operator()(const Iota& iota) const {
    if (is_floating(scalar_)) {
      const double start = as_double(iota.start);
      const double step = as_double(iota.step);
      fill_reals([&](BlockId id, Block<double>& values) {
        const auto first = static_cast<double>(id.number * kBlockSize);
        for (int i = 0; i < int{kBlockSize}; ++i) values[i] = start + (first + i) * step;
      });
    } else {
      const std::uint64_t step = bits_of(iota.step);
      fill_integers(bits_of(iota.start), [&](BlockId id, Block<std::uint64_t>& values) {
        for (std::size_t i = 0; i < kBlockSize; ++i)
          values[i] = (id.number * kBlockSize + i) * step;
      });
    }
  }

  // Fisher and Yates's shuffle.
  void operator()(const Permutation& /*permutation*/) const {
    (*this)(Iota{std::int64_t{0}, std::int64_t{1}});
    visit_scalar(scalar_, [&]<class T>(std::type_identity<T>) {
      auto* values = reinterpret_cast<T*>(out_.data());
      Dice dice(key_);
      for (std::size_t i = 0; i < count_; ++i) std::swap(values[i], values[dice.below(i + 1)]);
    });
  }

  void operator()(const Literal& literal) const {
    assert_that(literal.numbers->size() >= count_, "a literal fills its array");
    for (std::size_t i = 0; i < count_; ++i) set(i, (*literal.numbers)[i]);
  }

  void operator()(const Stored& stored) const {
    assert_that(stored.bytes->size() >= out_.size(), "stored numbers fill their array");
    std::memcpy(out_.data(), stored.bytes->data(), out_.size());
  }

  void operator()(const Planted& planted) const {
    Dice dice = draw_background(planted.background);
    const std::size_t choices = planted.values.size();
    std::size_t in_order = planted.spacing > 1 ? 0 : choices;
    for (std::size_t i = 0; i < count_; ++i) {
      if (dice.below(planted.spacing) == 0)
        set(i, planted.values[in_order < choices ? in_order++ : dice.below(choices)]);
    }
  }

  void operator()(const Silenced& silenced) const {
    Dice dice = draw_background(silenced.background);
    for (std::size_t i = 0; i < count_; ++i) {
      if (dice.below(4) == 0) set(i, dice.below(2) == 0 ? 0.0 : -0.0);
    }
    Shape axes = silenced.shape;
    std::erase(axes, 1);
    if (axes.empty()) return;
    const std::size_t slice = count_ / axes.front();
    std::memset(&out_[axes.front() / 4 * slice * size_], 0, axes.front() / 2 * slice * size_);
    if (axes.size() < 2 || axes.back() < 4) return;
    const std::size_t lanes = count_ / count_of(axes);
    for (std::size_t i = dice.below(axes.back()) * lanes; i < count_; i += axes.back() * lanes)
      std::memset(&out_[i * size_], 0, lanes * size_);
  }

  void operator()(const Masked& masked) const {
    Dice dice = draw_background(masked.background);
    const std::size_t length = masked.row_length > 0 ? masked.row_length : count_;
    for (std::size_t row = 0; length > 1 && row < count_ / length; ++row) {
      const bool has_run = masked.row_length > 0 && row % 3 == 0;
      const std::size_t run = has_run ? length / 2 + dice.below(length / 4 + 1) : 1;
      for (std::size_t i = 0; i < length; ++i) {
        if (i < run || (i > run && i % 2 == 0 && dice.below(2) == 0))
          set(row * length + i, masked.infinity);
      }
    }
  }

 private:
  // The dice are independent of its numbers.
  [[nodiscard]] Dice draw_background(const Background& background) const {
    std::visit(*this, background);
    return Dice(mix(key_, 1));
  }

  void set(std::size_t index, const Number& number) const {
    store(number, scalar_, &out_[index * size_]);
  }

  [[nodiscard]] Bits bits() const { return size_ >= 8 ? Bits::k64 : Bits::k32; }

  template <class Work>
  void each_block(const Work& work) const {
    parallel_for(count_, kPiece, [&](std::size_t begin, std::size_t end) {
      for (std::size_t at = begin; at < end; at += kBlockSize) {
        work(BlockId{key_, at / kBlockSize},
             out_.subspan(at * size_, std::min(kBlockSize, end - at) * size_));
      }
    });
  }

  template <class Make>
  void fill_reals(const Make& make) const {
    each_block([&](BlockId id, std::span<std::byte> part) {
      alignas(64) Block<double> values;
      make(id, values);
      store_reals(values, scalar_, part);
    });
  }

  template <class Make>
  void fill_integers(std::uint64_t offset, const Make& make) const {
    each_block([&](BlockId id, std::span<std::byte> part) {
      alignas(64) Block<std::uint64_t> values;
      make(id, values);
      store_integers(values, offset, size_, part);
    });
  }

  std::uint64_t key_;
  Scalar scalar_;
  std::size_t size_;
  std::size_t count_;
  std::span<std::byte> out_;
};

}  // namespace

void draw(const Source& source, ElementType type, std::span<std::byte> out) {
  if (out.empty()) return;
  std::visit(Drawing(source.key, type.scalar, out), source.distribution);
  const std::size_t size = size_of(type.scalar);
  for (const Placed& placed : source.placed) {
    for (std::size_t i = placed.first; i < out.size() / size && i - placed.first < placed.count;
         ++i)
      store(placed.value, type.scalar, &out[i * size]);
  }
}

}  // namespace sil::vectors
