#include "host/guide/reach.h"

#include <algorithm>
#include <tuple>

namespace sil::guide {
namespace {

constexpr std::uint64_t kSmallStartBytes = 2 << 10;
constexpr std::uint64_t kRoomyStartBytes = 64 << 10;

// Lower is better: plain inputs, and then the largest within `bytes`, or else the smallest.
auto rank_as_start(const plan::Case& planned, std::uint64_t bytes) {
  const bool is_over = planned.total_bytes > bytes;
  return std::tuple(planned.is_varied(), is_over,
                    is_over ? planned.total_bytes : bytes - planned.total_bytes);
}

}  // namespace

void Reach::add(const plan::Case& judged, const std::vector<target::RunResult>& runs,
                bool is_evidence) {
  if (runs.empty()) return;
  const auto is_varied_by = [&](plan::Variation::Kind kind) {
    return std::ranges::count(judged.coordinates.variations, kind, &plan::Variation::kind) > 0;
  };
  const bool is_test = is_evidence && !is_varied_by(plan::Variation::Kind::masked) &&
                       !is_varied_by(plan::Variation::Kind::infinite);
  largest_case_bytes_ = std::max(largest_case_bytes_, judged.total_bytes);
  for (const target::RunResult& run : runs) {
    for (const target::Branch& branch : run.branches) {
      if (branch.condition >= known_.size()) continue;
      known_[branch.condition].has_gone.at(branch.holds ? 1 : 0) = true;
      known_[branch.condition].is_tested.at(branch.holds ? 1 : 0) |= is_test;
      known_[branch.condition].is_free |= !branch.is_fixed;
    }
  }
  Start copy;
  const auto take = [&](Start& start) {
    if (!copy) copy = std::make_shared<const plan::Case>(judged);
    start = copy;
  };
  const bool is_wide = is_varied_by(plan::Variation::Kind::wide);
  // The search repeats the first run.
  for (const target::Branch& branch : runs[0].branches) {
    if (branch.condition >= known_.size() || branch.is_fixed) continue;
    Known& known = known_[branch.condition];
    if (known.is_tested[0] && known.is_tested[1]) continue;
    // Of equals, one is the first and the other the last, which have other values of the lists.
    if (!known.small ||
        rank_as_start(judged, kSmallStartBytes) < rank_as_start(*known.small, kSmallStartBytes))
      take(known.small);
    if (!known.roomy ||
        rank_as_start(judged, kRoomyStartBytes) <= rank_as_start(*known.roomy, kRoomyStartBytes))
      take(known.roomy);
    if (is_wide && !known.wide) take(known.wide);
  }
}

std::vector<Goal> Reach::open_goals() const {
  std::vector<Goal> goals;
  for (std::uint32_t condition = 0; condition < known_.size(); ++condition) {
    for (const Goal goal : {Goal{condition, false}, Goal{condition, true}}) {
      if (is_open(goal)) goals.push_back(goal);
    }
  }
  return goals;
}

std::vector<plan::Case> Reach::starts_for(std::uint32_t condition) const {
  const Known& known = known_[condition];
  std::vector<plan::Case> starts;
  for (const Start& start : {known.small, known.roomy, known.wide}) {
    // Another distribution alone would only repeat the search.
    const auto is_alike = [&](const plan::Case& other) {
      const plan::Coordinates& at = start->coordinates;
      return other.coordinates.combination == at.combination &&
             other.coordinates.range_values == at.range_values &&
             other.coordinates.variations == at.variations;
    };
    if (start && std::ranges::none_of(starts, is_alike)) starts.push_back(*start);
  }
  return starts;
}

}  // namespace sil::guide
