#pragma once

#include "host/passes/tool_pass.h"
#include "host/timing/baseline.h"
#include "host/timing/gate.h"

namespace sil::passes {

// What is done about time, once a test has been judged.
struct Measuring {
  enum class Tracing { none, entries_if_possible, required };

  // "warm" or "cold", to sample each case.
  std::string cache;
  bool without_cupti = false;
  // Its lack is then an error.
  bool needs_cupti = false;
  Tracing tracing = Tracing::none;
  // Optional. It must outlive the run.
  const timing::Baseline* baseline = nullptr;
  double threshold = timing::kDefaultThreshold;

  [[nodiscard]] bool samples() const { return !cache.empty(); }
  // Whether a test has not passed until it is done.
  [[nodiscard]] bool is_asked_for() const {
    return samples() || tracing == Tracing::required || baseline != nullptr;
  }
};

// Throws InputError if the target can't do what is asked for, or is not the baseline's.
void check_target(const Measuring& measuring, const target::Machine& machine);

// What times a test's single calls on this device.
const char* timer_for(const suite::Test& test, const target::Machine& machine);

// Runs the cases of one test that has passed once more, for their times, and adds those to its
// result.
class TimingPass {
 public:
  using Cases = ToolPass::Cases;

  // Cases with the same defines, and how their ordinary runs were made.
  struct Group {
    std::span<const plan::Case> cases;
    target::Built built;
    const code::Convention& convention;
    std::function<std::vector<Tensors>(const Cases&)> inputs_of;
  };

  struct Target {
    target::AgentClient& agent;
    const target::Machine& machine;
    os::SharedArena& arena;
  };

  // `on_sampled` hears of each case that has been sampled.
  TimingPass(const suite::Test& test, std::vector<Group> groups, Target target,
             const Measuring& measuring, TestResult& result, std::function<void()> on_sampled);

  // Throws target::TargetLost.
  void run();

 private:
  enum class Pass { samples, single_calls, trace };
  using RunOnce = std::function<target::Job(const target::Run&)>;
  using OnCase = std::function<void(CaseResult&, const RunOnce&)>;

  // These throw target::TestStopped if a case can't be measured.
  void sample();
  // Of the largest case.
  void trace();
  void trace_if_possible();
  void hold_against_baseline();
  void judge_times(const TestResult& before);
  // In a fresh process, or with much data in several.
  void run(const Group& group, const Cases& cases, Pass pass, const OnCase& on_case);
  void note_method(const std::string& no_cupti);
  void sample(const Group& group, const Cases& cases);
  void time_singly(const Group& group, const Cases& cases);
  timing::CasePairs remeasure(const timing::CasePairs& suspects);

  const suite::Test& test_;
  std::vector<Group> groups_;
  Target target_;
  const Measuring& measuring_;
  TestResult& result_;
  std::function<void()> on_sampled_;
  struct Passed {
    const Group* group;
    const plan::Case* planned;
    CaseResult* result;
  };
  std::map<std::string, Passed> passed_;
  // Those that were last measured while another process used the GPU.
  std::set<const CaseResult*> shared_;
};

}  // namespace sil::passes
