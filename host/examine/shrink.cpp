#include "host/examine/shrink.h"

#include <numeric>

#include "host/plan/plan.h"
#include "host/support/input_error.h"

namespace sil::examine {
namespace {

// What may be spent on trying every value of one range.
constexpr std::size_t kMostScanned = 1100;
constexpr std::uint64_t kMostScannedBytes = std::uint64_t{8} << 20;

// How far to look for a value that `where` accepts.
constexpr std::int64_t kMostRefused = 4096;

class Shrinker {
 public:
  Shrinker(const suite::Test& test, std::uint64_t seed, Rig& rig, Tally& tally,
           const std::atomic<bool>& stopping, plan::Case failing)
      : test_(test),
        seed_(seed),
        rig_(rig),
        tally_(tally),
        stopping_(stopping),
        smallest_(std::move(failing)) {}

  void lower(const plan::RangeParameter& range, std::size_t axis) {
    const auto failing = [&] { return smallest_.coordinates.range_values[axis]; };
    std::vector<plan::Case> lowest;
    std::int64_t untried = range.first;
    for (std::uint64_t bytes = 0; lowest.size() < kMostScanned && bytes < kMostScannedBytes;) {
      auto next = first_case_in(range.name, untried, failing());
      if (!next) break;
      untried = next->coordinates.range_values[axis] + 1;
      bytes += next->total_bytes;
      lowest.push_back(*std::move(next));
    }
    if (any_fails(lowest)) return;

    // Each step that hangs would cost a whole timeout.
    while (untried < failing() && !stopping_ && !tally_.has_timed_out()) {
      const std::int64_t middle = std::midpoint(untried, failing());
      auto candidate = first_case_in(range.name, middle, failing());
      if (!candidate) candidate = first_case_in(range.name, untried, middle);
      if (!candidate) return;
      if (!any_fails({&*candidate, 1})) untried = candidate->coordinates.range_values[axis] + 1;
    }
  }

 private:
  // With the lowest value from `first` up to, but not including, `end` that the test allows.
  [[nodiscard]] std::optional<plan::Case> first_case_in(const std::string& parameter,
                                                        std::int64_t first,
                                                        std::int64_t end) const {
    for (std::int64_t value = first; value < end && value - first < kMostRefused; ++value) {
      try {
        auto found = plan::with_value(test_, seed_, smallest_, parameter, value);
        if (found && found->total_bytes <= smallest_.total_bytes) return found;
      } catch (const InputError&) {
        // A value that the plan never picked, and that makes no case.
        continue;
      }
    }
    return std::nullopt;
  }

  bool any_fails(std::span<const plan::Case> cases) {
    bool failed = false;
    rig_.run(cases, [&](Examination& examination, CaseResult result) {
      failed = tally_.add_shrunk(examination, std::move(result));
      if (failed) smallest_ = examination.planned();
      return !failed && !stopping_;
    });
    return failed;
  }

  const suite::Test& test_;
  std::uint64_t seed_;
  Rig& rig_;
  Tally& tally_;
  const std::atomic<bool>& stopping_;
  plan::Case smallest_;
};

}  // namespace

void shrink(const suite::Test& test, std::uint64_t seed, Rig& rig, Tally& tally,
            const std::atomic<bool>& stopping) {
  auto failing = tally.take_case_to_shrink();
  if (!failing) return;
  Shrinker shrinker(test, seed, rig, tally, stopping, *std::move(failing));
  const std::vector<plan::RangeParameter> ranges = plan::ranges_of(test);
  for (std::size_t axis = 0; axis < ranges.size() && !stopping; ++axis) {
    shrinker.lower(ranges[axis], axis);
  }
}

}  // namespace sil::examine
