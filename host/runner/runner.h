#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "host/runner/memory_budget.h"
#include "host/runner/resumption.h"
#include "host/runner/rig.h"
#include "host/runner/selection.h"
#include "host/runner/tally.h"
#include "host/runner/timing_pass.h"
#include "host/target/builds.h"
#include "host/target/source_files.h"

namespace sil::runner {

// Any thread may call these.
struct Observer {
  // It may refuse the target by throwing InputError, which ends the run.
  std::function<void(TargetInfo&)> target_reached;
  // `total` is 0 while the test is being built.
  std::function<void(const std::string& test, std::size_t done, std::size_t total)> progress;
  // One at a time, in the order of the tests.
  std::function<void(TestResult&)> test_finished;
  // Optional. Gets the arrays of a failed test's first case, before the test is finished.
  std::function<void(TestResult&, const Snapshot&)> failure_captured;
  // Optional. so_far() has one more test, and others remain.
  std::function<void()> advanced;
};

struct Outcome {
  RunResult result;
  bool target_lost = false;
  // Of the finished tests, if it was measured.
  Coverage coverage;
};

// Runs tests, several at once, until all are done, the target is lost, or stop() is called.
class Runner {
 public:
  // With `strict`, a skipped test is an error.
  Runner(const std::vector<PlannedTest>& tests, Agents agents, Observer observer, bool strict,
         Tools tools = {}, Resumption resumption = {}, Measuring measuring = {});

  // Once only.
  Outcome run();

  // From any thread: the tests that have finished, as an incomplete run.
  [[nodiscard]] RunResult so_far() const;

  // From any thread. Tests that are not finished are left out of the result.
  void stop(const std::string& reason);

 private:
  // Cases with the same defines, which share their builds.
  struct Group {
    std::span<const plan::Case> cases;
    target::Convention convention;
    HelperBuilds helpers;
    target::Builds::Ticket code;
    // If the tool needs a build of its own.
    std::optional<target::Builds::Ticket> for_tool;
  };

  struct BuiltBy {
    std::string compiler;
    bool is_draft = false;
  };

  void ask_for_builds_of(std::size_t index, target::SourceFiles& files);
  void reach_target();
  void take_tests();
  void run_groups(std::size_t index, Tally& tally, BuiltBy& built_by);
  Opens await_builds(const suite::Test& test, const Group& group, BuiltBy& built_by);
  // What the code is given in these cases, which are of the group.
  std::vector<Tensors> inputs_of(const PlannedTest& planned, const Group& group,
                                 const ToolPass::Cases& cases);
  void measure(std::size_t index, TestResult& result);
  void use_tools(std::size_t index, TestResult& result);
  void use_tool_on(const PlannedTest& planned, const Group& group, TestResult& result);
  void publish(std::size_t index, TestResult result);
  // With the mutex held.
  void announce_finished();
  // The first reason is the one that counts.
  void stop_for(const std::string& reason, bool target_lost);
  // For a test that `error` has cut short. Nothing if the run had been stopped on purpose.
  std::optional<Finding> lose_target(const std::exception& error);

  const std::vector<PlannedTest>& tests_;
  Agents agents_;
  Observer observer_;
  bool strict_;
  Tools tools_;
  Resumption resumption_;
  Measuring measuring_;
  os::SharedArena arena_;
  MemoryBudget& budget_ = MemoryBudget::of_this_process();
  target::Builds builds_;
  std::vector<std::vector<Group>> groups_;
  std::vector<std::string> fingerprints_;
  v1::Description target_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<std::size_t> next_test_ = 0;
  std::atomic<bool> stopping_ = false;

  mutable std::mutex mutex_;  // Guards what follows.
  std::vector<std::optional<TestResult>> finished_;
  std::size_t published_ = 0;
  Outcome outcome_;
};

}  // namespace sil::runner
