#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "host/result/result.h"

// What fills an array. Each lane of a vector or complex element is a number of its own.
namespace sil::vectors {

// Both ends included for integers.
struct Uniform {
  Number lo;
  Number hi;
  bool operator==(const Uniform&) const = default;
};

// Rounded and clamped for integers; clamped to the finite numbers of a floating-point type.
struct Normal {
  double mean = 0;
  double deviation = 1;
  // Multiplies the first and the last number, so that a reduction that drops one shows.
  double ends_factor = 1;
  bool operator==(const Normal&) const = default;
};

// A random sign times 2^uniform(lo, hi). For floating-point types.
struct Magnitudes {
  double lo = 0;
  double hi = 0;
  bool operator==(const Magnitudes&) const = default;
};

struct Constant {
  Number value;
  bool operator==(const Constant&) const = default;
};

struct Iota {
  Number start;
  Number step;
  bool operator==(const Iota&) const = default;
};

// 0 to count - 1, shuffled.
struct Permutation {
  bool operator==(const Permutation&) const = default;
};

struct Literal {
  std::shared_ptr<const std::vector<Number>> numbers;
  bool operator==(const Literal&) const = default;
};

// Numbers that have the array's type already. There may be more than it needs.
struct Stored {
  std::shared_ptr<const std::string> bytes;
  bool operator==(const Stored&) const = default;
};

// The next three put chosen numbers among random ones. Those lie on ties and thresholds on purpose.
using Background = std::variant<Uniform, Normal, Magnitudes>;

// One number in `spacing` is one of `values`. Unless that is every number, each of them is used
// once, in order, before any is repeated.
struct Planted {
  Background background;
  std::vector<Number> values;
  unsigned spacing = 1;
  bool operator==(const Planted&) const = default;
};

// Zeros of both signs here and there, and plain ones in a column and in the middle half of the
// rows.
struct Silenced {
  Background background;
  std::vector<std::uint64_t> shape;
  bool operator==(const Silenced&) const = default;
};

// An infinity here and there, and in a run at the start of some rows. No row is without a finite
// number, nor are two neighbours outside such a run.
struct Masked {
  Background background;
  double infinity = 0;
  // In numbers, or 0 if it is not known where rows start.
  std::uint64_t row_length = 0;
  bool operator==(const Masked&) const = default;
};

using Distribution = std::variant<Uniform, Normal, Magnitudes, Constant, Iota, Permutation, Literal,
                                  Stored, Planted, Silenced, Masked>;

// One value in place of `count` drawn numbers. Those beyond the array are left out.
struct Placed {
  Number value;
  std::uint64_t first = 0;
  std::uint64_t count = UINT64_MAX;
  bool operator==(const Placed&) const = default;
};

struct Source {
  Distribution distribution;
  // Selects the random stream.
  std::uint64_t key = 0;
  // For reports: "normal(0, 1)".
  std::string text;
  // It fills all steps at once. Otherwise each is drawn by itself.
  bool covers_steps = false;
  // Its numbers run through memory, whatever the layout, rather than by index.
  bool is_in_memory_order = false;
  // In the order in which they are written.
  std::vector<Placed> placed;
  bool operator==(const Source&) const = default;
};

}  // namespace sil::vectors
