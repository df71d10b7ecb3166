#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "host/cli/labelled_output.h"
#include "host/cli/target_agents.h"
#include "host/cli/timing_options.h"
#include "host/report/terminal.h"
#include "host/schedule/runner.h"

namespace sil::cli {

// What a run is lent, in place of its own.
struct Lent {
  const TargetAgents* agents = nullptr;
  // For the terminal's text.
  std::ostream* out = nullptr;
  // The tests of all shards, of which the baseline must know one.
  const std::vector<plan::PlannedTest>* all_tests = nullptr;
};

// The tests on one target or pool, from connecting to the last line on the terminal.
class TargetRun {
 public:
  // `earlier` is what --resume found for this target, and is what stands until that is reached.
  // `advanced` is called when so_far() has more. Throws InputError.
  TargetRun(const RunOptions& options, const std::vector<plan::PlannedTest>& tests,
            std::optional<board::Board> board, RunResult earlier, std::function<void()> advanced,
            Lent lent = {});

  // Once only. Every failure is in the outcome. After it, so_far() is what to report.
  schedule::Outcome run();

  // Any thread may call these.
  void stop();
  [[nodiscard]] RunResult so_far() const;
  [[nodiscard]] bool is_debugging() const { return is_debugging_; }

 private:
  schedule::Outcome connect_and_run();
  schedule::Observer observer();
  void accept_target(TargetInfo& target);
  schedule::Member member_at(const Site& site, std::optional<TargetAgents>& agents);
  // Adds what the runner does not know.
  void complete(RunResult& result) const;

  const RunOptions& options_;
  const std::vector<plan::PlannedTest>& tests_;
  const std::optional<board::Board> board_;
  const std::string board_name_;
  const std::optional<Shard> shard_;
  const TimingOptions timing_;
  std::function<void()> advanced_;
  const TargetAgents* lent_agents_;
  LabelledOutput labelled_;
  report::Terminal terminal_;
  std::string target_kind_;
  std::atomic<bool> is_debugging_ = false;
  std::atomic<bool> is_stopped_ = false;

  mutable std::mutex mutex_;  // Guards what follows.
  schedule::Runner* runner_ = nullptr;
  // What so_far() says while there is no runner, or that has not reached the target.
  RunResult standing_;
};

}  // namespace sil::cli
