#pragma once

#include <functional>
#include <mutex>
#include <set>

#include "host/mutate/sources.h"
#include "host/mutate/trial.h"
#include "host/schedule/memory_budget.h"
#include "host/target/agent_client.h"

namespace sil::mutate {

// Tries every mutant of some tests' device code, each with an agent of its own.
class Campaign {
 public:
  // It fills in `trials`, and keeps its copies in `scratch`.
  Campaign(const std::vector<plan::PlannedTest>& tests, std::string target,
           std::filesystem::path scratch, Trials& trials);

  // Runs the unmutated tests, and returns those that the target skips, which are left out. Throws
  // InputError unless there are mutants, and other tests that all pass. Throws TargetLost.
  std::vector<TestResult> check_original();

  // After that. Calls `on_trial` for one mutant at a time, in their order. Throws TargetLost.
  void run(const std::function<void(const Trial&)>& on_trial);

  // From any thread. The calls above then end soon, and may throw.
  void stop();

 private:
  class Agent;

  std::vector<TestResult> run_until_failure(const std::vector<plan::PlannedTest>& tests,
                                            Agent& agent);
  void find_mutants(Agent& agent);
  void leave_out(std::size_t test);
  std::vector<TestResult> run_mutant(const Site& site);
  void try_mutant(const Site& site, Trial& trial);

  const std::vector<plan::PlannedTest>& tests_;
  std::string target_;
  std::filesystem::path scratch_;
  Trials& trials_;
  std::optional<Sources> sources_;
  std::vector<Site> sites_;

  // From the unmutated run.
  target::Machine machine_;
  std::vector<std::chrono::milliseconds> timeouts_;
  schedule::MemoryBudget budget_;

  std::mutex mutex_;  // Guards what follows.
  std::set<target::AgentClient*> agents_;
  bool stopped_ = false;
};

}  // namespace sil::mutate
