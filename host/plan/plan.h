#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/plan/case.h"
#include "host/suite/test.h"

// From a test to its cases. A case that cannot be resolved is an InputError that names the file,
// the line, the cause and the parameters.
namespace sil::plan {

// At least one. Those with the same defines are together, smallest first.
std::vector<Case> cases_of(const suite::Test& test, std::uint64_t seed);

// Finds any value of a range, whether cases_of picks it or not.
std::optional<Case> find_case(const suite::Test& test, std::uint64_t seed, std::string_view id);

// `original` with another value of one range parameter. Absent if the value is outside the range or
// `where` refuses it.
std::optional<Case> with_value(const suite::Test& test, std::uint64_t seed, const Case& original,
                               std::string_view parameter, std::int64_t value);

struct RangeParameter {
  std::string name;
  // Both included.
  std::int64_t first = 0;
  std::int64_t last = 0;
};

// In the order of Coordinates::range_values.
std::vector<RangeParameter> ranges_of(const suite::Test& test);

}  // namespace sil::plan
