#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "host/plan/case.h"
#include "host/target/run.h"

namespace sil::guide {

// One of the two ways that a condition can go.
struct Goal {
  std::uint32_t condition = 0;
  bool holds = false;

  auto operator<=>(const Goal&) const = default;
};

// Which ways the conditions of one build have gone, in the cases that were judged.
class Reach {
 public:
  explicit Reach(target::BranchTable table)
      : table_(std::move(table)), known_(table_.conditions.size()) {}

  void add(const plan::Case& judged, const std::vector<target::RunResult>& runs, bool is_evidence);

  [[nodiscard]] const target::BranchTable& table() const { return table_; }
  [[nodiscard]] bool has_reached(Goal goal) const {
    return known_[goal.condition].has_gone.at(goal.holds ? 1 : 0);
  }
  // Some case has come to its condition, and the compiler has left the way open, but no case has
  // gone it. Code that the test never calls therefore has none.
  [[nodiscard]] bool is_missed(Goal goal) const {
    return known_[goal.condition].is_free && !has_reached(goal);
  }
  // Those, and the ways that only infinities or cases without evidence have gone. A fault may hide
  // behind either.
  [[nodiscard]] bool is_open(Goal goal) const {
    const Known& known = known_[goal.condition];
    return known.is_free && !known.is_tested.at(goal.holds ? 1 : 0);
  }
  [[nodiscard]] std::vector<Goal> open_goals() const;
  // A few cases that come to the condition, the most promising first.
  [[nodiscard]] std::vector<plan::Case> starts_for(std::uint32_t condition) const;
  [[nodiscard]] std::uint64_t largest_case_bytes() const { return largest_case_bytes_; }

 private:
  using Start = std::shared_ptr<const plan::Case>;

  struct Known {
    std::array<bool, 2> has_gone{};
    std::array<bool, 2> is_tested{};
    bool is_free = false;
    // One that is quick but has several threads, one with room for long sums, and one whose
    // integers have their high bits set.
    Start small;
    Start roomy;
    Start wide;
  };

  target::BranchTable table_;
  std::vector<Known> known_;
  std::uint64_t largest_case_bytes_ = 0;
};

}  // namespace sil::guide
