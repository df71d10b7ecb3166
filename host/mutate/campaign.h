#pragma once

#include <functional>
#include <stop_token>

#include "host/mutate/sources.h"
#include "host/mutate/trial.h"
#include "host/schedule/memory_budget.h"
#include "host/session/session.h"

namespace sil::mutate {

// Tries every mutant of some tests' device code, each with a session of its own.
class Campaign {
 public:
  // It fills in `trials`, and keeps its copies in `scratch`.
  Campaign(const std::vector<plan::PlannedTest>& tests, session::Device device,
           std::filesystem::path scratch, Trials& trials);

  // Runs the unmutated tests, and returns those that the target skips, which are left out. Throws
  // InputError unless there are mutants, and other tests that all pass. Throws TargetLost.
  std::vector<TestResult> check_original();

  // After that. Calls `on_trial` for one mutant at a time, in their order. Throws TargetLost.
  void run(const std::function<void(const Trial&)>& on_trial);

  // From any thread. The calls above then end soon, and may throw.
  void stop() { stopping_.request_stop(); }

 private:
  std::vector<TestResult> run_until_failure(const std::vector<plan::PlannedTest>& tests,
                                            session::Session& session);
  void find_mutants(target::AgentClient& agent);
  void leave_out(std::size_t test);
  std::vector<TestResult> run_mutant(const Site& site);
  void try_mutant(const Site& site, Trial& trial);

  const std::vector<plan::PlannedTest>& tests_;
  session::Device device_;
  std::filesystem::path scratch_;
  Trials& trials_;
  std::optional<Sources> sources_;
  std::vector<Site> sites_;

  // From the unmutated run.
  target::Machine machine_;
  std::vector<std::chrono::milliseconds> timeouts_;
  // By test: the cases that the search for branches has added, which mutants meet too.
  std::vector<std::vector<plan::Case>> found_;
  schedule::MemoryBudget budget_;
  std::stop_source stopping_;
};

}  // namespace sil::mutate
