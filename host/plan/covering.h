#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "host/plan/pick.h"

namespace sil::plan {

// Chooses few picks among which every listed value occurs, so that some input can meet them all.
//
// A fault may need one value of a list and one kind of input. Running each kind at every pick would
// find it, at many times the cost. Here each value is met once, at a moderate size if it has one.
class Covering {
 public:
  // Picks of more than `most_bytes` are left out, unless the test has no useful smaller ones. A
  // value that only they have is then not met. The space and the picks must outlive it.
  Covering(const Space& space, CorePicks picks, std::uint64_t most_bytes);

  // The pick whose arrays suit a pattern best.
  [[nodiscard]] const Pick& best() const { return *by_preference_.front(); }

  // Those that are needed beside the picks for which `is_given` holds.
  [[nodiscard]] std::vector<const Pick*> beside(
      const std::function<bool(const Pick&)>& is_given) const;
  // The best, and those that are needed beside it.
  [[nodiscard]] std::vector<const Pick*> all() const;

 private:
  // Calls `visit` with each value of the pick for which its arrays are long enough.
  template <class Visit>
  void each_value_met(const Pick& pick, const Visit& visit) const;

  const Space& space_;
  CorePicks picks_;
  std::vector<const Pick*> by_preference_;
  // For each value, the elements that an array needs to count as meeting it. 0 if no pick has it.
  std::vector<std::uint64_t> enough_;
};

}  // namespace sil::plan
