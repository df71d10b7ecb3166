#include "host/plan/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <deque>

#include "host/plan/resolve.h"
#include "host/plan/sample.h"
#include "host/plan/sources.h"
#include "host/suite/words.h"
#include "host/support/input_error.h"
#include "host/vectors/random.h"

namespace sil::plan {
namespace {

constexpr std::size_t kCodeDigits = 6;
constexpr std::uint32_t kCodes = 1U << 4 * kCodeDigits;

// Every default distribution meets an array of about this many elements, where faults are not yet
// lost in long sums, and the largest case within this many bytes.
constexpr std::uint64_t kSmallElements = 7;
constexpr std::uint64_t kLargerBytes = 256 << 10;

// The number that starts the id, for each distribution of each combination. They are all made, so
// that a collision is settled in the same way whatever the seed picks.
std::vector<std::uint32_t> codes_of(const Space& space, unsigned distributions) {
  std::vector<std::uint32_t> codes;
  codes.reserve(space.combinations() * distributions);
  std::vector<bool> taken(kCodes);
  for (std::size_t combination = 0; combination < space.combinations(); ++combination) {
    const std::uint64_t hash = space.hash_of_all(combination);
    for (unsigned distribution = 0; distribution < distributions; ++distribution) {
      std::uint32_t code = vectors::mix(hash, distribution) % kCodes;
      while (taken[code]) code = (code + 1) % kCodes;
      taken[code] = true;
      codes.push_back(code);
    }
  }
  return codes;
}

std::string id_of(std::string id, const RangeValues& values) {
  for (const std::int64_t value : values) id.append("-").append(std::to_string(value));
  return id;
}

std::string text_of_code(std::uint32_t code) { return fmt::format("{:06x}", code); }

std::optional<Case> case_at(const Space& space, std::uint64_t seed, const Coordinates& coordinates,
                            std::string_view code) {
  for (std::size_t i = 0; i < space.ranges().size(); ++i) {
    const suite::Range range = space.test().parameters[space.ranges()[i]].range;
    const std::int64_t value = coordinates.range_values.at(i);
    if (value < range.first || value > range.last) return std::nullopt;
  }
  if (!Where(space).allows(space.point(coordinates))) return std::nullopt;
  Case result = CaseMaker(space, seed).resolve(coordinates);
  result.id = id_of(std::string(code), coordinates.range_values);
  return result;
}

// A point of the space that is to be tested.
struct Pick {
  Coordinates coordinates;
  CaseMaker::Size size;
  // It gets every default distribution, rather than the one of its coordinates.
  bool is_anchor = false;
};
using PickQueue = std::deque<Pick>;

// The positions, among picks that ascend in size, of those that get every default distribution.
std::pair<std::size_t, std::size_t> anchors_of(const PickQueue::iterator& picks,
                                               std::size_t count) {
  const auto size = [&](std::size_t i) { return picks[static_cast<std::ptrdiff_t>(i)].size; };
  std::size_t small = 0;
  while (small + 1 < count && size(small).default_elements < kSmallElements) ++small;
  std::size_t larger = small;
  for (std::size_t i = small + 1; i < count; ++i) {
    const bool none_yet = size(larger).total_bytes == size(small).total_bytes;
    const bool grows = size(i).total_bytes > size(larger).total_bytes;
    if (grows && (none_yet || size(i).total_bytes <= kLargerBytes)) larger = i;
  }
  return {small, larger};
}

// Sorts the picks of one build, smallest first, and deals out the default distributions. Returns
// how many cases they make.
std::size_t deal(const PickQueue::iterator& first, const PickQueue::iterator& end,
                 unsigned distributions) {
  std::stable_sort(first, end, [](const Pick& a, const Pick& b) {
    return a.size.total_bytes < b.size.total_bytes;
  });
  const std::size_t count = end - first;
  const auto [small, larger] = anchors_of(first, count);
  for (std::size_t i = 0; i < count; ++i) {
    Pick& pick = first[static_cast<std::ptrdiff_t>(i)];
    pick.is_anchor = i == small || i == larger;
    // Counted from the largest, which gets the plainest. Each round starts one further on, so that
    // a list of two or three values does not always meet the same ones.
    const std::size_t rank = count - 1 - i;
    pick.coordinates.distribution = (rank + rank / distributions) % distributions;
  }
  return count + std::size_t{small == larger ? 1U : 2U} * (distributions - 1);
}

PickQueue picks_in(const Space& space, std::uint64_t seed) {
  const suite::Test& test = space.test();
  const Where where(space);
  PickQueue picks;
  for (std::size_t combination = 0; combination < space.combinations(); ++combination) {
    for (const RangeValues& values : sample_ranges(space, where, combination, seed)) {
      picks.push_back({{combination, 0, values}});
    }
    if (picks.size() > kMostCases) fail_too_many_cases(test);
  }
  if (picks.empty()) {
    throw InputError(fmt::format(
        "{}:{}: {} leaves test {} no case", test.suite, test.line_of("where"),
        "where = " + suite::in_quotes(test.where->text()), suite::in_quotes(test.name)));
  }
  return picks;
}

}  // namespace

// The cases are counted before any is made, so that too many cost little to refuse.
std::vector<Case> cases_of(const suite::Test& test, std::uint64_t seed) {
  const Space space(test);
  const unsigned distributions = distribution_count(test);
  PickQueue picks = picks_in(space, seed);
  if (picks.size() + distributions - 1 > kMostCases) fail_too_many_cases(test);

  CaseMaker maker(space, seed);
  const auto build_of = [&](const Pick& pick) {
    return pick.coordinates.combination / space.combinations_per_build();
  };
  std::size_t count = 0;
  for (auto next = picks.begin(); next != picks.end();) {
    const auto first = next;
    for (; next != picks.end() && build_of(*next) == build_of(*first); ++next)
      next->size = maker.size_at(next->coordinates);
    if ((count += deal(first, next, distributions)) > kMostCases) fail_too_many_cases(test);
  }

  const std::vector<std::uint32_t> codes = codes_of(space, distributions);
  std::vector<Case> cases;
  cases.reserve(count);
  for (; !picks.empty(); picks.pop_front()) {
    Coordinates& at = picks.front().coordinates;
    for (unsigned each = 0; each < (picks.front().is_anchor ? distributions : 1); ++each) {
      if (picks.front().is_anchor) at.distribution = each;
      cases.emplace_back(maker.resolve(at)).id = id_of(
          text_of_code(codes[at.combination * distributions + at.distribution]), at.range_values);
    }
  }
  return cases;
}

std::optional<Case> find_case(const suite::Test& test, std::uint64_t seed, std::string_view id) {
  if (id.size() < kCodeDigits) return std::nullopt;
  const Space space(test);
  // Whatever does not parse is caught by spelling the id again.
  std::uint32_t code = 0;
  std::from_chars(id.data(), id.data() + kCodeDigits, code, 16);
  RangeValues values(space.ranges().size());
  const char* next = id.data() + kCodeDigits;
  const char* end = id.data() + id.size();
  for (std::int64_t& value : values) {
    if (next != end) next = std::from_chars(next + 1, end, value).ptr;
  }
  if (id_of(text_of_code(code), values) != id) return std::nullopt;

  const unsigned distributions = distribution_count(test);
  const std::vector<std::uint32_t> codes = codes_of(space, distributions);
  const std::size_t position = std::find(codes.begin(), codes.end(), code) - codes.begin();
  if (position == codes.size()) return std::nullopt;
  const Coordinates at = {position / distributions, static_cast<unsigned>(position % distributions),
                          values};
  return case_at(space, seed, at, id.substr(0, kCodeDigits));
}

std::optional<Case> with_value(const suite::Test& test, std::uint64_t seed, const Case& original,
                               std::string_view parameter, std::int64_t value) {
  const Space space(test);
  for (std::size_t i = 0; i < space.ranges().size(); ++i) {
    if (test.parameters[space.ranges()[i]].name != parameter) continue;
    Coordinates at = original.coordinates;
    at.range_values.at(i) = value;
    return case_at(space, seed, at, std::string_view(original.id).substr(0, kCodeDigits));
  }
  return std::nullopt;
}

std::vector<RangeParameter> ranges_of(const suite::Test& test) {
  std::vector<RangeParameter> ranges;
  for (const suite::Parameter& parameter : test.parameters) {
    if (parameter.kind != suite::Parameter::Kind::range) continue;
    ranges.push_back({parameter.name, parameter.range.first, parameter.range.last});
  }
  return ranges;
}

}  // namespace sil::plan
