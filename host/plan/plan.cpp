#include "host/plan/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "host/plan/more_inputs.h"
#include "host/plan/more_sizes.h"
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

std::string id_of(std::string id, const Coordinates& at) {
  for (const std::int64_t value : at.range_values) id.append("-").append(std::to_string(value));
  return id + suffix_of(at.variations);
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
  CaseMaker maker(space, seed);
  if (!coordinates.variations.empty() && !maker.is_varied_at(coordinates)) return std::nullopt;
  Case result = maker.resolve(coordinates);
  result.id = id_of(std::string(code), coordinates);
  return result;
}

// CUDA refuses a launch without threads. Where the 0 of a range leads to one, it is we who launch,
// and the user's own launcher may well return early.
bool is_empty_launch(const Case& planned) {
  return std::ranges::count(planned.coordinates.range_values, 0) > 0 &&
         std::ranges::count(planned.grid, 0) + std::ranges::count(planned.block, 0) > 0;
}

// The positions, among picks that ascend in size, of those that get every default distribution.
std::pair<std::size_t, std::size_t> anchors_of(std::span<const Pick> picks) {
  const auto size = [&](std::size_t i) { return picks[i].size; };
  std::size_t small = 0;
  while (small + 1 < picks.size() && size(small).default_elements < kSmallElements) ++small;
  std::size_t larger = small;
  for (std::size_t i = small + 1; i < picks.size(); ++i) {
    const bool none_yet = size(larger).total_bytes == size(small).total_bytes;
    const bool grows = size(i).total_bytes > size(larger).total_bytes;
    if (grows && (none_yet || size(i).total_bytes <= kLargerBytes)) larger = i;
  }
  return {small, larger};
}

// Sorts the picks of one build, smallest first, and deals out the default distributions. Returns
// how many cases they make.
std::size_t deal(std::span<Pick> picks, unsigned distributions) {
  std::ranges::stable_sort(picks, {}, [](const Pick& pick) { return pick.size.total_bytes; });
  const auto [small, larger] = anchors_of(picks);
  for (std::size_t i = 0; i < picks.size(); ++i) {
    picks[i].is_anchor = i == small || i == larger;
    // Counted from the largest, which gets the plainest. Each round starts one further on, so that
    // a list of two or three values does not always meet the same ones.
    const std::size_t rank = picks.size() - 1 - i;
    picks[i].coordinates.distribution = (rank + rank / distributions) % distributions;
  }
  return picks.size() + std::size_t{small == larger ? 1U : 2U} * (distributions - 1);
}

// For each choice of defines that has any.
std::vector<std::vector<Pick>> core_picks_in(const Space& space, std::uint64_t seed,
                                             unsigned distributions) {
  const suite::Test& test = space.test();
  const Where where(space);
  std::vector<std::vector<Pick>> builds(space.combinations() / space.combinations_per_build());
  std::size_t count = distributions - 1;
  for (std::size_t combination = 0; combination < space.combinations(); ++combination) {
    for (const RangeValues& values : sample_ranges(space, where, combination, seed)) {
      builds[combination / space.combinations_per_build()].push_back({{combination, 0, values}});
      if (++count > kMostCases) fail_too_many_cases(test);
    }
  }
  std::erase_if(builds, [](const std::vector<Pick>& picks) { return picks.empty(); });
  if (builds.empty()) {
    throw InputError(fmt::format(
        "{}:{}: {} leaves test {} no case", test.suite, test.line_of("where"),
        "where = " + suite::in_quotes(test.where->text()), suite::in_quotes(test.name)));
  }
  return builds;
}

// The core cases are counted before any is made, so that too many cost little to refuse.
class Planner {
 public:
  Planner(const suite::Test& test, std::uint64_t seed, const ReadComparands& read_comparands)
      : test_(test),
        read_comparands_(read_comparands),
        space_(test),
        distributions_(distribution_count(test)),
        builds_(core_picks_in(space_, seed, distributions_)),
        maker_(space_, seed) {}

  Plan run() && {
    std::size_t count = 0;
    for (std::vector<Pick>& core : builds_) {
      for (Pick& pick : core) pick.size = maker_.size_at(pick.coordinates);
      if ((count += deal(core, distributions_)) > kMostCases) fail_too_many_cases(test_);
    }
    codes_ = codes_of(space_, distributions_);
    std::vector<std::vector<Pick>> added;
    for (const std::vector<Pick>& core : builds_)
      count += added.emplace_back(additions_to(core, kMostCases - count)).size();
    plan_.cases.reserve(count);
    for (std::size_t i = 0; i < builds_.size(); ++i) {
      for (const Pick& pick : std::exchange(builds_[i], {})) make_cases(pick);
      for (const Pick& pick : added[i]) make_cases(pick);
    }
    if (!std::ranges::all_of(plan_.cases, is_empty_launch))
      std::erase_if(plan_.cases, is_empty_launch);
    return std::move(plan_);
  }

 private:
  std::vector<Pick> additions_to(CorePicks core, std::size_t room) {
    // It writes the inputs, and each step waits for it.
    if (test_.has(suite::Purpose::plant)) return {};
    std::vector<Pick> added = more_inputs_for(space_, maker_, core, [&] {
      return read_comparands_ ? read_comparands_(test_, case_of(core[0].coordinates).defines)
                              : Comparands();
    });
    const MoreSizes sizes = more_sizes_for(space_, maker_, core);
    added.insert(added.end(), sizes.picks.begin(), sizes.picks.end());
    if (sizes.left_out && plan_.notes.empty()) {
      const Case corner = case_of(sizes.left_out->coordinates);
      plan_.notes.push_back(note_on_corner(
          test_, corner, fmt::format("its arrays take {} MiB", corner.total_bytes >> 20)));
    }
    added.resize(std::min(added.size(), room));
    return added;
  }

  Case case_of(const Coordinates& at) {
    Case made = maker_.resolve(at);
    made.id = id_of(text_of_code(codes_[at.combination * distributions_ + at.distribution]), at);
    return made;
  }

  void make_cases(Pick pick) {
    for (unsigned each = 0; each < (pick.is_anchor ? distributions_ : 1); ++each) {
      if (pick.is_anchor) pick.coordinates.distribution = each;
      plan_.cases.emplace_back(case_of(pick.coordinates)).origin = pick.origin;
    }
  }

  const suite::Test& test_;
  const ReadComparands& read_comparands_;
  Space space_;
  unsigned distributions_;
  std::vector<std::vector<Pick>> builds_;
  CaseMaker maker_;
  std::vector<std::uint32_t> codes_;
  Plan plan_;
};

}  // namespace

Plan plan_of(const suite::Test& test, std::uint64_t seed, const ReadComparands& read_comparands) {
  return Planner(test, seed, read_comparands).run();
}

std::optional<Case> find_case(const suite::Test& test, std::uint64_t seed, std::string_view id) {
  if (id.size() < kCodeDigits) return std::nullopt;
  const Space space(test);
  // Whatever does not parse is caught by spelling the id again.
  std::uint32_t code = 0;
  std::from_chars(id.data(), id.data() + kCodeDigits, code, 16);
  Coordinates at{.range_values = RangeValues(space.ranges().size())};
  const char* next = id.data() + kCodeDigits;
  const char* end = id.data() + id.size();
  for (std::int64_t& value : at.range_values) {
    if (next != end) next = std::from_chars(next + 1, end, value).ptr;
  }
  at.variations = variations_in({next, end}).value_or(Variations());
  if (id_of(text_of_code(code), at) != id) return std::nullopt;

  const unsigned distributions = distribution_count(test);
  const std::vector<std::uint32_t> codes = codes_of(space, distributions);
  const std::size_t position = std::find(codes.begin(), codes.end(), code) - codes.begin();
  if (position == codes.size()) return std::nullopt;
  at.combination = position / distributions;
  at.distribution = position % distributions;
  return case_at(space, seed, at, id.substr(0, kCodeDigits));
}

std::optional<Case> with_value(const suite::Test& test, std::uint64_t seed, const Case& original,
                               std::string_view parameter, std::int64_t value) {
  const Space space(test);
  for (std::size_t i = 0; i < space.ranges().size(); ++i) {
    if (test.parameters[space.ranges()[i]].name != parameter) continue;
    Coordinates at = original.coordinates;
    at.range_values.at(i) = value;
    auto found = case_at(space, seed, at, std::string_view(original.id).substr(0, kCodeDigits));
    if (!found || is_empty_launch(*found)) break;
    if (original.is_added()) found->origin = Origin::more_inputs;
    return found;
  }
  return std::nullopt;
}

std::optional<Case> with_inputs(const suite::Test& test, std::uint64_t seed, const Case& original,
                                Variations variations) {
  Coordinates at = original.coordinates;
  // As its id will be read, so that `--case` gives the very same.
  at.variations = variations_in(suffix_of(variations)).value_or(std::move(variations));
  return case_at(Space(test), seed, at, std::string_view(original.id).substr(0, kCodeDigits));
}

std::string note_on_corner(const suite::Test& test, const Case& corner, std::string_view why) {
  std::string values;
  for (std::size_t i = 0; const RangeParameter& range : ranges_of(test))
    values += fmt::format("{} = {}, ", range.name, corner.coordinates.range_values.at(i++));
  return fmt::format("The corner of the ranges, {}was left out, since {}. `--case {}` runs it.",
                     values, why, corner.id);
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
