#pragma once

#include <atomic>
#include <mutex>

#include "host/schedule/runner.h"
#include "host/session/session.h"
#include "host/session/timing_plan.h"

namespace sil::session {

// How a run belongs to a larger one.
struct Part {
  // What resuming.h has found for this target. It has the shard, if there is one.
  RunResult earlier;
  // The tests of all shards, of which the baseline must know one. Null if there are no others.
  const Tests* all_tests = nullptr;
};

// One run of a session, which other threads can watch and stop. All that it is given by reference
// must outlive it.
class Run {
 public:
  // Starts nothing yet. Throws InputError.
  Run(Session& session, const Tests& tests, const Options& options, Listener& listener,
      Part part = {});

  // Once only. Every failure is in the outcome, which has no tests unless the target was reached.
  Outcome execute();

  // Any thread may call these, also before and after execute().
  void stop();
  // What to store if all ended now. Until the target is reached, it has the earlier results.
  [[nodiscard]] RunResult so_far() const;

 private:
  schedule::Outcome connect_and_run();
  schedule::Observer observer();
  void accept_target(TargetInfo& target);
  void take_arrays(TestResult& test, const explain::Snapshot& snapshot);
  // Adds what the runner does not know.
  void complete(RunResult& result) const;

  Session& session_;
  const Tests& tests_;
  const Options& options_;
  Listener& listener_;
  const std::optional<Shard> shard_;
  const TimingPlan timing_;
  std::atomic<bool> is_stopped_ = false;

  mutable std::mutex mutex_;  // Guards what follows.
  schedule::Runner* runner_ = nullptr;
  // What so_far() says while there is no runner, or that has not reached the target.
  RunResult standing_;
  std::map<std::string, Outputs> outputs_;
};

// Executes the runs at the same time, each of which has a session of its own. `on_end` gets each
// one's index and outcome as soon as it has ended, on that run's thread.
void execute_together(std::deque<Run>& runs,
                      const std::function<void(std::size_t, Outcome)>& on_end);

}  // namespace sil::session
