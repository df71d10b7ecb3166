#pragma once

#include <map>
#include <optional>
#include <vector>

#include "host/guide/solver.h"
#include "host/plan/case.h"
#include "host/suite/test.h"

namespace sil::guide {

// One value for some numbers in a row of an input array.
struct Placement {
  std::size_t argument = 0;
  Real value = 0;
  std::uint64_t first = 0;
  // 0 stands for the whole array.
  std::uint64_t count = 0;
};

// Makes cases that have chosen values in the arrays of another, within what the suite allows there.
class Placing {
 public:
  // The cases that it is given later must have the sizes and sources of `start`.
  Placing(const suite::Test& test, std::uint64_t seed, const plan::Case& start);

  // The arrays that may be changed.
  [[nodiscard]] std::vector<std::size_t> arguments() const;
  // Of its numbers in one step.
  [[nodiscard]] std::uint64_t count_of(std::size_t argument) const {
    return arrays_.at(argument).count;
  }
  [[nodiscard]] bool is_whole(std::size_t argument) const {
    return !is_floating(test_.arguments[argument].type.scalar);
  }
  // The nearest finite value that the array may have.
  [[nodiscard]] Real allowed(std::size_t argument, Real value) const;

  // A finite value is first made an allowed one. Absent if the array can't have it.
  [[nodiscard]] std::optional<plan::Case> with(const plan::Case& original,
                                               const Placement& placement) const;
  // A long sum of equal floats rounds the same way again and again, and drifts as real data would
  // not. A case that is to be judged therefore has no long array that is filled with one.
  [[nodiscard]] bool may_fill(std::size_t argument) const {
    constexpr std::uint64_t kMostEqualFloats = 1 << 15;
    return is_whole(argument) || count_of(argument) <= kMostEqualFloats;
  }
  // Each single number that was placed is repeated over a part of its array.
  [[nodiscard]] std::optional<plan::Case> spread(const plan::Case& original) const;

  // Of the single number that was placed last, if any was.
  static std::optional<std::uint64_t> last_index_in(const plan::Case& planned);

 private:
  struct Array {
    std::uint64_t count;
    Real lowest;
    Real highest;
  };

  const suite::Test& test_;
  std::uint64_t seed_;
  std::map<std::size_t, Array> arrays_;
};

}  // namespace sil::guide
