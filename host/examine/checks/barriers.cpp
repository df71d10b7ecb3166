// A missing barrier seldom shows on a GPU, where the warps of a block keep nearly the same pace. So
// some cases are run again by a copy of the kernels whose warps, and then lanes, go from barrier to
// barrier one at a time, in each direction. A race is a wrong result in one such order where
// another gives a right one. The points at which threads wait are then halved until one is left.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "common/numbers/number_types.h"
#include "host/examine/check.h"
#include "host/examine/novelty.h"
#include "host/examine/staggered_runs.h"
#include "host/explain/missing_barrier.h"
#include "host/verdict/scale.h"

namespace sil::examine {
namespace {
using target::Stagger;
using Order = Stagger::Order;

// Staggering slows no code down by as much.
constexpr double kHungIfSlowerBy = 1000;
// In allowances.
constexpr double kSurelyApart = 2;
// Elementwise code has a race only if threads of different rows share an element. Those are in
// different warps, and among the many blocks of a larger case some are out of step by themselves.
constexpr std::uint64_t kLargestElementwiseCase = std::uint64_t{16} << 20;

bool is_elementwise(const target::StaggerTable::Point& point) {
  return (!point.of_warps || point.of_warps->is_elementwise) &&
         (!point.of_lanes || point.of_lanes->is_elementwise);
}

// Whether they differ by no more than a sum does whose terms come in another order.
bool differ_by_rounding(const Tensor& a, const Tensor& b) {
  if (same_bits(a, b)) return true;
  if (!is_floating(a.scalar())) return false;
  const double limit =
      std::sqrt(format_of(a.scalar()).unit_roundoff()) * verdict::scale_of(a).largest;
  for (std::size_t i = 0; i < a.count(); ++i) {
    const double first = a.value(i);
    const double second = b.value(i);
    if (first != second && !(std::isnan(first) && std::isnan(second)) &&
        !(std::fabs(first - second) <= limit))
      return false;
  }
  return true;
}

class BarrierCheck final : public Check {
 public:
  explicit BarrierCheck(const CheckedTest& checked) {
    // Not `deterministic`, since the copy is another build, and may round in another way.
    for (const auto make : {check_of_values, check_of_the_user}) {
      if (std::unique_ptr<Check> judge = make(checked)) judges_.push_back(std::move(judge));
    }
  }

  void conclude(Evidence& evidence) override {
    const target::Subject& subject = evidence.subject;
    if (!subject.is_on_gpu() || !subject.is_checked() || has_given_up_ ||
        !evidence.job.has_completed(0) || evidence.job.results.back().worker_lost)
      return;
    if (!table_) table_ = subject.stagger_table();
    if (!table_) return give_up(evidence, "the target's agent is too old for that");
    if (!evidence.is_clean()) return explain_failure(evidence);
    if (evidence.question.planned.total_bytes > kLargestElementwiseCase &&
        !table_->points.empty() && std::ranges::all_of(table_->points, is_elementwise))
      return;
    // Once there is a race, every case is asked, so that the smallest that has it is found.
    if (novelty_.is_new(evidence.question.planned) || has_found_) look_for_race(evidence);
  }

 private:
  using Outcome = StaggeredRuns::Outcome;

  [[nodiscard]] Stagger everywhere(Order order) const {
    return {order, 0, static_cast<unsigned>(table_->points.size())};
  }

  [[nodiscard]] std::vector<unsigned> points_of(bool of_lanes) const {
    std::vector<unsigned> points;
    for (unsigned i = 0; i < table_->points.size(); ++i) {
      if ((of_lanes ? table_->points[i].of_lanes : table_->points[i].of_warps) &&
          !waived_points_.contains(i))
        points.push_back(i);
    }
    return points;
  }

  // The points whose races are waived are left out, so that they hide no other.
  [[nodiscard]] std::vector<Stagger> staggers() const {
    std::vector<Stagger> all;
    for (const Order order :
         {Order::warps_up, Order::warps_down, Order::lanes_up, Order::lanes_down}) {
      const std::vector<unsigned> points = points_of(order > Order::warps_down);
      if (points.empty()) continue;
      Stagger rest = everywhere(order);
      for (const unsigned waived : waived_points_) {
        if (waived > rest.first_point) all.push_back({order, rest.first_point, waived});
        rest.first_point = waived + 1;
      }
      if (rest.first_point < rest.end_point) all.push_back(rest);
    }
    return all;
  }

  void look_for_race(Evidence& evidence) {
    StaggeredRuns runs(evidence);
    const std::vector<Stagger> all = staggers();
    if (all.empty()) {
      // Nothing can be staggered. One run tells whether that is for want of PTX.
      if (!std::exchange(has_asked_, true)) runs.make(everywhere(Order::together));
      return;
    }
    std::optional<std::pair<Stagger, Finding>> failure;
    bool has_been_right = false;
    auto stagger = all.begin();
    runs.make(all, [&](const Outcome& outcome) {
      const std::optional<Finding> wrong = wrong_in(evidence, outcome);
      if (wrong && !failure) failure = {*stagger, *wrong};
      has_been_right |= !wrong;
      ++stagger;
      return !failure || (!has_been_right && !outcome.fault);
    });
    if (!failure) return;
    const auto& [guilty, wrong] = *failure;
    const bool has_timed_out = wrong.kind == FindingKind::timeout;
    const double limit = std::chrono::duration<double>(evidence.job.timeout).count();
    if (verdict_of(wrong.kind) != Verdict::fail ||
        (has_timed_out && evidence.job.results[0].seconds * kHungIfSlowerBy > limit))
      return give_up(evidence,
                     "the staggered copy of the kernels did not finish: " + wrong.message);
    if (!has_been_right && is_wrong(evidence, runs, everywhere(Order::together))) {
      if (add_race_of_directions(evidence, runs)) return;
      return give_up(
          evidence,
          "the staggered copy of the kernels fails in every order. It is a module of its "
          "own, which pointers to functions and to __device__ variables don't reach");
    }
    const bool is_of_values = wrong.kind == FindingKind::mismatch;
    const std::string effect = is_of_values    ? wrong.message
                               : has_timed_out ? "it hangs"
                                               : "it fails";
    const bool of_lanes = guilty.order > Order::warps_down;
    std::optional<unsigned> point;
    if (!has_timed_out) point = point_that_spoils(evidence, runs, guilty.order);
    if (!point && is_of_values) point = point_that_steadies(evidence, runs, of_lanes);
    Finding race =
        explain::missing_barrier(point ? &table_->points[*point] : nullptr, of_lanes, effect);
    if (point && is_waived(evidence, race)) {
      waived_points_.insert(*point);
      last_point_.reset();
      return look_for_race(evidence);
    }
    has_found_ = true;
    if (!is_of_values) race.hints.insert(race.hints.begin(), "In that order: " + wrong.message);
    evidence.add(std::move(race));
    // Each further case would cost a timeout.
    if (has_timed_out) evidence.job.results.back().worker_lost = true;
  }

  // A race that has shown by itself gets its lines too.
  void explain_failure(Evidence& evidence) {
    const auto is_of_values = [](const Finding& each) {
      return each.kind == FindingKind::mismatch || each.kind == FindingKind::nondeterministic ||
             each.kind == FindingKind::uninitialized || each.kind == FindingKind::race;
    };
    if (!evidence.is_well_formed() || !std::ranges::all_of(evidence.findings, is_of_values) ||
        std::ranges::any_of(evidence.job.results, &target::RunResult::certain_fault))
      return;
    StaggeredRuns runs(evidence);
    add_race_of_directions(evidence, runs);
  }

  // For when no order need be right. Returns whether there is one.
  bool add_race_of_directions(Evidence& evidence, StaggeredRuns& runs) {
    for (const bool of_lanes : {false, true}) {
      const std::optional<unsigned> point = point_that_steadies(evidence, runs, of_lanes);
      if (!point) continue;
      has_found_ = true;
      const auto known = static_cast<std::ptrdiff_t>(evidence.findings.size());
      evidence.add(explain::missing_barrier(&table_->points[*point], of_lanes,
                                            "the outputs depend on which goes first"));
      // Causes come before their effects.
      std::ranges::rotate(evidence.findings, evidence.findings.begin() + known);
      return true;
    }
    return false;
  }

  // Of a quiet race: the result is wrong if threads wait at this point alone, and right if they
  // wait nowhere. A race that shows only now and then could mimic that once.
  std::optional<unsigned> point_that_spoils(Evidence& evidence, StaggeredRuns& runs, Order order) {
    const auto spoils = [&](unsigned first, unsigned end) {
      for (const unsigned waived : waived_points_) {
        if (waived < first || waived >= end) continue;
        if (is_wrong(evidence, runs, {order, std::exchange(first, waived + 1), waived}))
          return true;
      }
      return is_wrong(evidence, runs, {order, first, end});
    };
    return find_point(order > Order::warps_down, spoils, [&](unsigned point) {
      return !spoils(0, 0) && spoils(point, point + 1) && !spoils(0, 0) && spoils(point, point + 1);
    });
  }

  // Of any other: waiting at this point makes the outputs steady, and different for the two
  // directions.
  std::optional<unsigned> point_that_steadies(Evidence& evidence, StaggeredRuns& runs,
                                              bool of_lanes) {
    const auto steadies = [&](unsigned first, unsigned end) {
      const Stagger up{of_lanes ? Order::lanes_up : Order::warps_up, first, end};
      const Stagger down{of_lanes ? Order::lanes_down : Order::warps_down, first, end};
      const Outcome after_up = runs.make(up);
      if (after_up.fault) return false;
      const Outcome after_down = runs.make(down);
      return !after_down.fault && are_apart(evidence, after_up, after_down) &&
             !are_apart(evidence, after_up, runs.make(up)) &&
             !are_apart(evidence, after_down, runs.make(down));
    };
    if (points_of(of_lanes).empty() || !steadies(0, table_->points.size())) return std::nullopt;
    return find_point(of_lanes, steadies,
                      [&](unsigned point) { return steadies(point, point + 1); });
  }

  // Halves the points until one is left. `shows` is asked about a range, and holds of all.
  std::optional<unsigned> find_point(bool of_lanes,
                                     const std::function<bool(unsigned, unsigned)>& shows,
                                     const std::function<bool(unsigned)>& confirms) {
    if (last_point_ && confirms(*last_point_)) return last_point_;
    const std::vector<unsigned> all = points_of(of_lanes);
    std::span<const unsigned> left = all;
    while (left.size() > 1) {
      const auto lower = left.first(left.size() / 2);
      left = shows(lower.front(), lower.back() + 1) ? lower : left.subspan(lower.size());
    }
    if (left.empty() || !confirms(left[0])) return std::nullopt;
    return last_point_ = left[0];
  }

  bool is_wrong(Evidence& evidence, StaggeredRuns& runs, const Stagger& stagger) const {
    return wrong_in(evidence, runs.make(stagger)).has_value();
  }

  static bool are_apart(Evidence& evidence, const Outcome& a, const Outcome& b) try {
    if (a.fault || b.fault) return true;
    return std::ranges::any_of(evidence.outputs, [&](const Evidence::Output& output) {
      const Tensor first = evidence.question.arrangement.arranged(a.outputs, output.argument);
      const Tensor second = evidence.question.arrangement.arranged(b.outputs, output.argument);
      return output.judge && !differ_by_rounding(first, second) &&
             output.judge->disagree(first, second, kSurelyApart);
    });
  } catch (const verdict::BadExtent&) {
    return true;
  }

  std::optional<Finding> wrong_in(Evidence& evidence, const Outcome& outcome) const try {
    if (outcome.fault) return outcome.fault;
    const auto is_as_at_first = [&](const Evidence::Output& output) {
      const Tensor& first = evidence.job.outputs[0][output.argument];
      const Tensor& got = outcome.outputs[output.argument];
      return table_->has_float_atomics ? differ_by_rounding(first, got) : same_bits(first, got);
    };
    const auto changed = std::ranges::find_if_not(evidence.outputs, is_as_at_first);
    const auto rejects = [&](const auto& judge) {
      return judge->rejects(evidence, outcome.outputs);
    };
    if (changed == evidence.outputs.end() || std::ranges::none_of(judges_, rejects))
      return std::nullopt;
    const std::string& name = evidence.question.test.arguments[changed->argument].name;
    return Finding{.message =
                       evidence.outputs.size() == 1 ? name + " is wrong" : "the outputs are wrong"};
  } catch (const verdict::BadExtent& bad) {
    return Finding{.message = bad.argument + " has a wrong extent"};
  }

  void give_up(Evidence& evidence, const std::string& cause) {
    has_given_up_ = true;
    leave_unjudged(evidence, fmt::format("Missing barriers were not looked for, since {}.", cause));
  }

  Checks judges_;
  std::optional<target::StaggerTable> table_;
  Novelty novelty_;
  // Later cases mostly have the same race.
  std::optional<unsigned> last_point_;
  std::set<unsigned> waived_points_;
  bool has_asked_ = false;
  bool has_found_ = false;
  bool has_given_up_ = false;
};

}  // namespace

std::unique_ptr<Check> check_of_barriers(const CheckedTest& checked) {
  return std::make_unique<BarrierCheck>(checked);
}

}  // namespace sil::examine
