#include "host/cli/timing_options.h"

#include <fmt/core.h>

#include "common/base/digest.h"
#include "common/os/files.h"
#include "host/report/json_reader.h"
#include "host/support/input_error.h"

namespace sil::cli {

using Tracing = passes::Measuring::Tracing;

TimingOptions::TimingOptions(const RunOptions& options, const std::string& board,
                             const std::vector<plan::PlannedTest>& tests) {
  if (options.is_bench) measuring_.cache = options.cache.empty() ? "warm" : options.cache;
  measuring_.without_cupti = options.timer == timer::kEvents;
  measuring_.needs_cupti = options.timer == timer::kCupti;
  if (options.threshold) measuring_.threshold = *options.threshold / 100;
  if (!options.baseline.empty()) read_baseline(options, board, tests);
  if (measuring_.samples() || !options.html.empty())
    measuring_.tracing = Tracing::entries_if_possible;
  if (!options.trace.empty()) measuring_.tracing = Tracing::required;
}

void TimingOptions::read_baseline(const RunOptions& options, const std::string& board,
                                  const std::vector<plan::PlannedTest>& tests) {
  std::string text;
  try {
    text = os::read_file(options.baseline);
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("--baseline: {}", error.what()));
  }
  baseline_digest_ = digest_of(text);
  timing::Baseline::Now now{board, options.seed};
  for (const plan::PlannedTest& planned : tests) now.test_names.insert(planned.test.name);
  measuring_.baseline = &baseline_.emplace(report::runs_from_json(text, options.baseline),
                                           options.baseline, std::move(now));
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
  throw InputError(
      fmt::format("--baseline: none of the selected cases has passed in {}", options.baseline));
}

void TimingOptions::follow_baseline(const RunOptions& options, const Method& method) {
  if (baseline_->run().target.kind != "gpu") return;
  const auto refuse = [&](const std::string& how) {
    throw InputError(
        fmt::format("--baseline: {} was timed by another method: {}", options.baseline, how));
  };
  if (method.timer.empty()) refuse("that of an earlier release; make a new baseline");
  if (!method.is_sampled()) {
    if (options.is_bench) refuse("the single calls of `run`; make a baseline with `bench`");
    return;
  }
  const bool had_cupti = method.no_cupti.empty();
  if (!options.cache.empty() && options.cache != method.cache) refuse("--cache " + method.cache);
  if (had_cupti ? measuring_.without_cupti : measuring_.needs_cupti)
    refuse(had_cupti ? "CUPTI" : "events");
  measuring_.cache = method.cache;
  measuring_.without_cupti = !had_cupti;
}

std::string TimingOptions::settings() const {
  if (!measuring_.is_asked_for()) return "";
  return fmt::format(" {} {} {} {} {} {}", measuring_.cache, measuring_.without_cupti,
                     measuring_.needs_cupti, measuring_.tracing == Tracing::required,
                     measuring_.threshold, baseline_digest_);
}

}  // namespace sil::cli
