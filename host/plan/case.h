#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "host/plan/steps.h"
#include "host/plan/variation.h"
#include "host/result/result.h"
#include "host/vectors/source.h"

namespace sil::plan {

struct Argument {
  // Of a scalar: its bytes, rounded to its type.
  std::vector<std::byte> value;
  // These three are of one step. A scalar or a result has no shape and one element.
  std::vector<std::uint64_t> shape;
  std::uint64_t elements = 1;
  std::uint64_t bytes = 0;
  // Of an `in` or `inout` array. Its key stands for the array alone; see Case::source_of().
  std::shared_ptr<const vectors::Source> source;
  // Of an output that `expected` names. Floats are to be drawn as double.
  std::shared_ptr<const vectors::Source> expected;
  // What that fills of each step: all of `shape`, or of an output with an extent a leading box.
  std::vector<std::uint64_t> expected_shape;

  bool operator==(const Argument&) const = default;
};

// Where a case lies among all that its test allows.
struct Coordinates {
  // Counts through the crossed lists, `cases`, defines and inputs.
  std::size_t combination = 0;
  // Which of the default distributions fills the arrays that `inputs` does not name.
  unsigned distribution = 0;
  // One for each of ranges_of(test).
  std::vector<std::int64_t> range_values;
  Variations variations;
};

// Why a case is planned. All but the `core` ones are added to what the suite asks for in so many
// words: one is dropped if the reference can't answer it, or if a recording lacks it.
enum class Origin : std::uint8_t {
  core,
  // Another distribution, or a variation, at sizes that another case has.
  more_inputs,
  // Every range has a multiple of a power of two.
  aligned,
  // Every range has its last value, or the same share of it. These run only if time allows.
  towards_corner,
  corner,
};

// One call of a test's function, with nothing left to decide.
struct Case {
  // "3f9a1c", with ranges "3f9a1c-257", with a variation "3f9a1c-257+zeros". It does not depend on
  // the seed.
  std::string id;
  // Parameters, then defines.
  SharedItems<NamedSetting> params;
  // "NAME=VALUE".
  std::vector<std::string> defines;
  // One for each of the test's arguments.
  SharedItems<Argument> arguments;
  // Selects the random streams, together with each source's own key.
  std::uint64_t key = 0;
  // Of a kernel. CUDA may refuse them.
  std::array<std::uint64_t, 3> grid = {1, 1, 1};
  std::array<std::uint64_t, 3> block = {1, 1, 1};
  std::uint64_t shared_bytes = 0;
  Steps steps;
  // One for each parameter, as expressions see them. Only in a test with `compare`, or whose
  // reference may take them.
  std::vector<Number> numbers;
  // Of all arrays, in all steps. Below 2^63.
  std::uint64_t total_bytes = 0;
  Coordinates coordinates;
  Origin origin = Origin::core;
  // If it is not zero, the test's functions on the host get no longer than this for the case.
  std::chrono::milliseconds patience{};

  [[nodiscard]] bool is_added() const { return origin != Origin::core; }
  [[nodiscard]] bool is_near_corner() const {
    return origin == Origin::towards_corner || origin == Origin::corner;
  }
  // Other inputs would only repeat a size, and a corner may be left out of the next run.
  [[nodiscard]] bool is_worth_timing() const {
    return origin == Origin::core || origin == Origin::aligned;
  }
  [[nodiscard]] bool is_varied() const { return !coordinates.variations.empty(); }
  // What an input is drawn from in this case.
  [[nodiscard]] vectors::Source source_of(std::size_t argument) const;
};

}  // namespace sil::plan
