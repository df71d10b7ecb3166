#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/examine/rig.h"
#include "host/guide/reach.h"
#include "host/guide/solver.h"

namespace sil::guide {

// Runs cases of the search's making on the target, once each and without the reference, to see what
// a condition compares. It keeps the search's budget, which is counted in runs and bytes so that a
// seed repeats the search on any machine.
class Scout {
 public:
  // All three must outlive it. The rig must have something traced().
  Scout(const suite::Test& test, examine::Rig& rig, os::SharedArena& arena)
      : test_(test), rig_(rig), subject_(*rig.traced()), arena_(arena) {}

  // No goal may take all of the budget. The runs for this one trace `others` too, where they may
  // serve them.
  void turn_to(Goal goal, const std::vector<Goal>& others);

  // Empty if the budget is spent, or the case lies outside what `prepare` leaves alone. It runs no
  // case twice for a condition.
  Reading read(const plan::Case& candidate, bool may_serve_others = false);

  // To its end, and for the present goal.
  [[nodiscard]] bool has_run(const plan::Case& candidate) const;
  [[nodiscard]] bool is_spent() const;

  // Those on which the code has crashed, hung or met a detector since the last call.
  std::vector<plan::Case> take_faulty() { return std::exchange(faulty_, {}); }

 private:
  struct Sighting {
    std::vector<std::uint32_t> traced;
    bool has_completed = false;
    std::vector<target::Branch> branches;
    std::vector<target::Evaluation> evaluations;
  };

  [[nodiscard]] std::optional<Tensors> inputs_of(const plan::Case& candidate) const;
  void run(const plan::Case& candidate, Sighting& sighting);

  const suite::Test& test_;
  examine::Rig& rig_;
  target::Subject& subject_;
  os::SharedArena& arena_;
  Goal goal_;
  std::vector<std::uint32_t> shared_conditions_;
  // By the case's id.
  std::map<std::string, Sighting> sightings_;
  std::vector<plan::Case> faulty_;
  unsigned runs_ = 0;
  unsigned runs_for_goal_ = 0;
  std::uint64_t bytes_ = 0;
  std::optional<double> slowest_seconds_;
  bool has_hung_ = false;
};

}  // namespace sil::guide
