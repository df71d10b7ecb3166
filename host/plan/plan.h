#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/plan/case.h"
#include "host/plan/comparands.h"
#include "host/suite/test.h"

// From a test to its cases. A case that cannot be resolved is an InputError that names the file,
// the line, the cause and the parameters.
namespace sil::plan {

struct Plan {
  // At least one. Those with the same defines are together: the core ones, smallest first, and then
  // the added ones. So a fault is shown on the plainest inputs that have it.
  std::vector<Case> cases;
  // What was left out, a sentence each.
  std::vector<std::string> notes;
};
Plan plan_of(const suite::Test& test, std::uint64_t seed, const ReadComparands& read_comparands);

// Without those that the test's code suggests.
inline std::vector<Case> cases_of(const suite::Test& test, std::uint64_t seed) {
  return plan_of(test, seed, {}).cases;
}

// Finds any value of a range and any variation, whether the plan has it or not.
std::optional<Case> find_case(const suite::Test& test, std::uint64_t seed, std::string_view id);

// `original` with another value of one range parameter. Absent if the value is outside the range,
// `where` refuses it, or it leaves a kernel nothing to launch.
std::optional<Case> with_value(const suite::Test& test, std::uint64_t seed, const Case& original,
                               std::string_view parameter, std::int64_t value);

// `original` with these variations in place of its own. Absent if one of them changes no array, as
// when its values lie outside what the suite allows.
//
//   with_inputs(test, seed, planned, {{Variation::Kind::scaled, argument, {1000.0}}});
//
// examine::Rig runs such a case only if the reference can answer it.
std::optional<Case> with_inputs(const suite::Test& test, std::uint64_t seed, const Case& original,
                                Variations variations);

// A sentence that names a corner of the ranges, why it was not run, and how it can be.
std::string note_on_corner(const suite::Test& test, const Case& corner, std::string_view why);

struct RangeParameter {
  std::string name;
  // Both included.
  std::int64_t first = 0;
  std::int64_t last = 0;
};

// In the order of Coordinates::range_values.
std::vector<RangeParameter> ranges_of(const suite::Test& test);

}  // namespace sil::plan
