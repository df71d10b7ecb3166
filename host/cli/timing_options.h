#pragma once

#include "host/cli/run_options.h"
#include "host/passes/timing_pass.h"

// What `bench`, --baseline, --trace and --html ask of a run. All of it throws InputError.
namespace sil::cli {

// For one target.
class TimingOptions {
 public:
  // It reads the baseline, and measures as that was measured, unless the options say otherwise.
  TimingOptions(const RunOptions& options, const std::string& board,
                const std::vector<plan::PlannedTest>& tests);
  TimingOptions(const TimingOptions&) = delete;
  TimingOptions& operator=(const TimingOptions&) = delete;

  [[nodiscard]] const passes::Measuring& measuring() const { return measuring_; }

  // Spells out all of it that a result depends on. Empty for an ordinary run.
  [[nodiscard]] std::string settings() const;

 private:
  void read_baseline(const RunOptions& options, const std::string& board,
                     const std::vector<plan::PlannedTest>& tests);
  void follow_baseline(const RunOptions& options, const Method& method);

  std::optional<timing::Baseline> baseline_;
  std::string baseline_digest_;
  passes::Measuring measuring_;
};

}  // namespace sil::cli
