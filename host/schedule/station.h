#pragma once

#include <atomic>
#include <chrono>
#include <functional>

#include "host/examine/rig.h"
#include "host/examine/tally.h"
#include "host/passes/timing_pass.h"
#include "host/schedule/memory_budget.h"
#include "host/schedule/recipe.h"

namespace sil::schedule {

// How tests are run, beyond what their suites say.
struct Settings {
  // A skipped test is an error.
  bool strict = false;
  // The tests after the first that fails, in their order, need not finish.
  bool ends_at_first_failure = false;
  passes::Tools tools;
  passes::Measuring measuring;
};

// One target, on which tests are built, examined, and taken through tools and meters.
class Station {
 public:
  // Any thread may call these.
  struct Hooks {
    // `total` is 0 while the test is being built.
    std::function<void(const std::string& test, std::size_t done, std::size_t total)> progress;
    std::function<void(TestResult&, const explain::Snapshot&)> arrays_captured;
    std::function<void(const Coverage&)> covered;
    // The finding for a test that an error has cut short. Nothing if the run had been stopped on
    // purpose.
    std::function<std::optional<Finding>(const std::string& error)> lost;
    // Optional. Gets a sentence about something that takes a while.
    std::function<void(const std::string&)> noted;
  };

  // A test without a recipe is never run. All that is given by reference must outlive it.
  Station(const std::vector<plan::PlannedTest>& tests,
          const std::vector<std::optional<Recipe>>& recipes, examine::Agents agents,
          const Settings& settings, Hooks hooks);

  // Otherwise a test's builds start with it.
  void start_all_builds() { builds_.start_all(); }

  // Before any test. Throws target::TargetLost, and InputError if it can't measure what is asked.
  TargetInfo reach(std::size_t expected_tests);
  // Once it is reached: what its target must do without, in sentences.
  [[nodiscard]] const std::vector<std::string>& limitations() const { return machine_.limitations; }
  [[nodiscard]] std::size_t tests_at_once() const;
  [[nodiscard]] bool is_remote() const { return !agents_.target.is_private(); }

  // Thread-safe. Nothing if it was stopped before it had a verdict.
  std::optional<TestResult> run(std::size_t index);

  // From any thread. Ends all calls to its agents.
  void stop();

 private:
  struct Group : Recipe::Group {
    target::Builds::Ticket ticket;
    // If the tool needs a build of its own.
    std::optional<target::Builds::Ticket> for_tool;
    // Of `twins_`, if the code runs as PTX.
    std::optional<target::Builds::Ticket> twin;
    // The cases that the search has added.
    std::vector<plan::Case> found;
  };

  struct BuiltBy {
    std::string compiler;
    bool is_draft = false;
    std::chrono::duration<double> waited{};
  };

  std::optional<TestResult> examine(std::size_t index, reference::Tracker& tracker);
  void run_groups(std::size_t index, examine::Tally& tally, BuiltBy& built_by,
                  reference::Tracker& tracker);
  target::Built await_code(const suite::Test& test, const target::Builds::Ticket& ticket);
  examine::Opens await_builds(const suite::Test& test, const Group& group, BuiltBy& built_by,
                              reference::Tracker& tracker);
  // What the code is given in these cases, which are of the group.
  std::vector<Tensors> inputs_of(const plan::PlannedTest& planned, const Group& group,
                                 const passes::ToolPass::Cases& cases);
  void measure(std::size_t index, TestResult& result);
  void use_tools(std::size_t index, TestResult& result);
  void use_tool_on(const plan::PlannedTest& planned, const Group& group, TestResult& result);

  const std::vector<plan::PlannedTest>& tests_;
  const std::vector<std::optional<Recipe>>& recipes_;
  examine::Agents agents_;
  const passes::Tools& tools_;
  const passes::Measuring& measuring_;
  bool strict_;
  Hooks hooks_;
  os::SharedArena arena_;
  MemoryBudget& budget_ = MemoryBudget::of_this_process();
  target::Builds builds_;
  // They are asked for later, once the target has said that it runs PTX.
  target::Builds twins_;
  std::vector<std::vector<Group>> groups_;
  target::Machine machine_;
  std::atomic<bool> stopping_ = false;
};

}  // namespace sil::schedule
