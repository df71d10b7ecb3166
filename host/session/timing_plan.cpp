#include "host/session/timing_plan.h"

#include <fmt/core.h>

#include "common/base/digest.h"
#include "common/os/files.h"
#include "host/report/json_reader.h"
#include "host/support/input_error.h"

namespace sil::session {

using Tracing = passes::Measuring::Tracing;

TimingPlan::TimingPlan(const Options& options, const std::string& board,
                       const std::vector<plan::PlannedTest>& tests) {
  const Timing& asked = options.timing;
  if (asked.samples) measuring_.cache = name_of(asked.cache.value_or(Timing::Cache::warm));
  measuring_.without_cupti = asked.timer == Timing::Timer::events;
  measuring_.needs_cupti = asked.timer == Timing::Timer::cupti;
  if (asked.threshold_percent) measuring_.threshold = *asked.threshold_percent / 100;
  if (!asked.baseline.empty()) read_baseline(options, board, tests);
  if (measuring_.samples() || asked.timeline == Timing::Timeline::if_possible)
    measuring_.tracing = Tracing::entries_if_possible;
  if (asked.timeline == Timing::Timeline::required) measuring_.tracing = Tracing::required;
}

void TimingPlan::read_baseline(const Options& options, const std::string& board,
                               const std::vector<plan::PlannedTest>& tests) {
  std::string text;
  try {
    text = os::read_file(options.timing.baseline);
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("--baseline: {}", error.what()));
  }
  baseline_digest_ = digest_of(text);
  timing::Baseline::Now now{board, options.seed};
  for (const plan::PlannedTest& planned : tests) now.test_names.insert(planned.test.name);
  measuring_.baseline = &baseline_.emplace(report::runs_from_json(text, options.timing.baseline),
                                           options.timing.baseline, std::move(now));
  // A gate that compares nothing must not pass.
  for (const plan::PlannedTest& planned : tests) {
    const TestResult* before = baseline_->find(planned.test.suite, planned.test.name);
    if (before == nullptr) continue;
    std::set<std::string_view> passed;
    for (const CaseResult& each : before->cases) {
      if (timing::is_fit_for_baseline(*before, each)) passed.insert(each.id);
    }
    if (std::any_of(planned.cases.begin(), planned.cases.end(),
                    [&](const plan::Case& each) { return passed.contains(each.id); })) {
      return follow_baseline(options, before->method);
    }
  }
  throw InputError(fmt::format("--baseline: none of the selected cases has passed in {}",
                               options.timing.baseline));
}

void TimingPlan::follow_baseline(const Options& options, const Method& method) {
  if (baseline_->run().target.kind != "gpu") return;
  const auto refuse = [&](const std::string& how) {
    throw InputError(fmt::format("--baseline: {} was timed by another method: {}",
                                 options.timing.baseline, how));
  };
  if (method.timer.empty()) refuse("that of an earlier release; make a new baseline");
  if (!method.is_sampled()) {
    if (options.timing.samples) refuse("the single calls of `run`; make a baseline with `bench`");
    return;
  }
  const bool had_cupti = method.no_cupti.empty();
  if (options.timing.cache && name_of(*options.timing.cache) != method.cache)
    refuse("--cache " + method.cache);
  if (had_cupti ? measuring_.without_cupti : measuring_.needs_cupti)
    refuse(had_cupti ? "CUPTI" : "events");
  measuring_.cache = method.cache;
  measuring_.without_cupti = !had_cupti;
}

std::string TimingPlan::settings() const {
  if (!measuring_.is_asked_for()) return "";
  return fmt::format(" {} {} {} {} {} {}", measuring_.cache, measuring_.without_cupti,
                     measuring_.needs_cupti, measuring_.tracing == Tracing::required,
                     measuring_.threshold, baseline_digest_);
}

}  // namespace sil::session
