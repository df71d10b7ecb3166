#include "target-agent/emulator/checks/branch_log.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <set>

#include "target-agent/emulator/include/silpil_cpu/branches.h"

// The user's code sees it as a constant.
extern "C" {
unsigned char silpil_known_ways[4 * silpil_cpu::kMostConditions];
}

namespace sil::emulator {
namespace {

constexpr unsigned kListedEvaluations = 64;

// The ways of a traced condition stay unknown to the probes, so this says which have been logged.
std::bitset<sizeof silpil_known_ways> logged_ways;

}  // namespace

BranchLog& BranchLog::get() {
  // Never destroyed: the user's static destructors may launch kernels.
  static BranchLog& only = *new BranchLog;
  return only;
}

v1::BranchTable BranchLog::load(const void* exported) {
  struct Exported {
    const char* bytes;
    int size;
  };
  v1::BranchTable table;
  if (const auto* text = static_cast<const Exported*>(exported))
    table.ParseFromArray(text->bytes, text->size);
  counts_.reset();
  if (!table.statements().empty()) counts_.emplace(table);
  return table;
}

void BranchLog::begin(const v1::Run& run) {
  for (const std::uint32_t way : ways_) {
    silpil_known_ways[way] = 0;
    logged_ways[way] = false;
  }
  ways_.clear();
  ways_reported_ = 0;
  evaluations_.clear();
  traces_.clear();
  for (const std::uint32_t condition :
       std::set(run.traced_conditions().begin(), run.traced_conditions().end()))
    traces_.push_back({condition});
}

void BranchLog::add(unsigned way, std::uint32_t thread, const Operands& operands) {
  if (counts_) return counts_->add_branch(way / 4, way % 2 == 1);
  if (!logged_ways[way]) ways_.push_back(way);
  logged_ways[way] = true;
  const auto trace = std::ranges::lower_bound(traces_, way / 4, {}, &Trace::condition);
  if (trace == traces_.end() || trace->condition != way / 4) {
    silpil_known_ways[way] = 1;
    return;
  }
  const bool is_nearer =
      !std::isnan(operands.gap) &&
      (!trace->nearest || std::abs(operands.gap) < std::abs(trace->nearest->gap()));
  if (!is_nearer && trace->listed == kListedEvaluations) return;
  v1::Evaluation evaluation;
  evaluation.set_condition(trace->condition);
  evaluation.set_thread(thread);
  evaluation.set_relation(operands.relation);
  evaluation.set_is_of_integers(operands.are_integers);
  evaluation.set_left(operands.left);
  evaluation.set_right(operands.right);
  evaluation.set_gap(operands.gap);
  if (trace->listed < kListedEvaluations) {
    ++trace->listed;
    evaluations_.push_back(evaluation);
  }
  if (!is_nearer) return;
  evaluation.set_is_nearest(true);
  trace->nearest = std::move(evaluation);
  trace->is_nearest_new = true;
}

void BranchLog::report(v1::RunResult& result) {
  if (counts_) counts_->report(result);
  for (; ways_reported_ < ways_.size(); ++ways_reported_)
    result.add_branches(ways_[ways_reported_]);
  for (v1::Evaluation& evaluation : evaluations_) *result.add_evaluations() = std::move(evaluation);
  evaluations_.clear();
  for (Trace& trace : traces_) {
    if (trace.nearest && trace.is_nearest_new) *result.add_evaluations() = *trace.nearest;
    trace.is_nearest_new = false;
  }
}

}  // namespace sil::emulator
