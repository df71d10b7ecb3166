#pragma once

#include "host/passes/timing_pass.h"
#include "host/session/options.h"

namespace sil::session {

// How one target measures what `Options::timing` asks for. It throws InputError.
class TimingPlan {
 public:
  // It reads the baseline, and measures as that was measured, unless the options say otherwise.
  TimingPlan(const Options& options, const std::string& board,
             const std::vector<plan::PlannedTest>& tests);
  TimingPlan(const TimingPlan&) = delete;
  TimingPlan& operator=(const TimingPlan&) = delete;

  [[nodiscard]] const passes::Measuring& measuring() const { return measuring_; }

  // Spells out all of it that a result depends on. Empty for an ordinary run.
  [[nodiscard]] std::string settings() const;

 private:
  void read_baseline(const Options& options, const std::string& board,
                     const std::vector<plan::PlannedTest>& tests);
  void follow_baseline(const Options& options, const Method& method);

  std::optional<timing::Baseline> baseline_;
  std::string baseline_digest_;
  passes::Measuring measuring_;
};

}  // namespace sil::session
