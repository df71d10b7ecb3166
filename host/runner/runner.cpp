#include "host/runner/runner.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/runner/excerpts.h"
#include "host/runner/inputs.h"
#include "host/runner/shrink.h"
#include "host/runner/target_info.h"
#include "host/support/input_error.h"
#include "host/target/build_requests.h"
#include "host/target/errors.h"
#include "proto/data/parallel.h"

namespace sil::runner {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

bool had_worker_killed(const TestResult& test) {
  return std::any_of(test.findings.begin(), test.findings.end(),
                     [](const Finding& finding) { return finding.was_killed; });
}

v1::Open open_of_code(const suite::Test& test, const target::Builds::Built& built) {
  v1::Open open;
  open.set_build(built.response.build());
  open.set_needs_quiet(test.deadline.has_value());
  v1::Selection& selection = *open.mutable_selection();
  auto index = built.indices.begin();
  selection.set_function(*index++);
  if (!test.init.empty()) selection.add_init(*index++);
  if (!test.terminate.empty()) selection.add_terminate(*index++);
  selection.mutable_symbols()->Add(index, built.indices.end());
  return open;
}

}  // namespace

Runner::Runner(const std::vector<PlannedTest>& tests, Agents agents, Observer observer, bool strict,
               Tools tools, Resumption resumption, Measuring measuring)
    : tests_(tests),
      agents_(agents),
      observer_(std::move(observer)),
      strict_(strict),
      tools_(std::move(tools)),
      resumption_(std::move(resumption)),
      measuring_(std::move(measuring)),
      arena_(os::memory_size()),
      finished_(tests.size()) {}

Outcome Runner::run() {
  target::SourceFiles files;
  for (std::size_t index = 0; index < tests_.size(); ++index) ask_for_builds_of(index, files);
  builds_.start(core_count() + 1);
  agents_.target.connection().on_loss([this](const std::string& why) { stop_for(why, true); });
  try {
    reach_target();
    std::vector<std::jthread> helpers;
    // Other tests would take the host's cores and caches from one that is being measured.
    const bool is_alone =
        measuring_.samples() || measuring_.tracing == Measuring::Tracing::required;
    const std::size_t at_once = is_alone ? 1 : target_.parallel_runs();
    for (std::size_t i = 1; i < std::min(at_once, tests_.size()); ++i) {
      helpers.emplace_back([this] { take_tests(); });
    }
    take_tests();
  } catch (const target::TargetLost& lost) {
    stop_for(lost.what(), true);
  } catch (const InputError& refused) {
    stop_for(refused.what(), false);
  }
  agents_.target.connection().on_loss({});
  // Builds that no test waited for would only delay the end.
  agents_.target.cancel_all();
  agents_.references.cancel_all();

  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  Outcome outcome = outcome_;
  for (std::size_t i = 0; i < finished_.size() && !outcome.result.target.kind.empty(); ++i) {
    if (!finished_[i]) continue;
    if (i >= published_) observer_.test_finished(*finished_[i]);
    outcome.result.tests.push_back(*finished_[i]);
  }
  // On a board that is a fault of the machine, which another try may not meet.
  if (outcome.result.complete && !agents_.target.is_private() &&
      std::any_of(outcome.result.tests.begin(), outcome.result.tests.end(), had_worker_killed)) {
    outcome.result.complete = false;
    outcome.result.problem = "the board killed a test's process, most likely for lack of memory";
    outcome.target_lost = true;
  }
  outcome.result.seconds = seconds_since(start_);
  return outcome;
}

void Runner::reach_target() {
  target_ = agents_.target.describe(tests_.size());
  TargetInfo info = info_of(target_);
  check_target(measuring_, target_);
  observer_.target_reached(info);
  const std::scoped_lock lock(mutex_);
  outcome_.result.target = info;
  announce_finished();
}

RunResult Runner::so_far() const {
  const std::scoped_lock lock(mutex_);
  RunResult result = outcome_.result;
  result.complete = false;
  result.seconds = seconds_since(start_);
  for (const std::optional<TestResult>& test : finished_) {
    if (test) result.tests.push_back(*test);
  }
  return result;
}

void Runner::stop(const std::string& reason) { stop_for(reason, false); }

void Runner::stop_for(const std::string& reason, bool target_lost) {
  {
    const std::scoped_lock lock(mutex_);
    const bool is_done = published_ == finished_.size();
    if (is_done || stopping_.exchange(true)) return;
    outcome_.result.complete = false;
    outcome_.result.problem = reason;
    outcome_.target_lost = target_lost;
  }
  agents_.target.cancel_all();
  agents_.references.cancel_all();
}

std::optional<Finding> Runner::lose_target(const std::exception& error) {
  stop_for(error.what(), true);
  const std::scoped_lock lock(mutex_);
  if (!outcome_.target_lost) return std::nullopt;
  return Finding{.kind = FindingKind::target_lost, .message = outcome_.result.problem};
}

void Runner::ask_for_builds_of(std::size_t index, target::SourceFiles& files) {
  const suite::Test& test = tests_[index].test;
  std::vector<Group> groups;
  std::vector<v1::BuildRequest> requests;
  std::string code;
  try {
    for (const auto cases : by_defines(tests_[index].cases)) {
      groups.push_back({cases, convention_of_code(test, files), {tests_[index], cases, files}});
      requests.push_back(request_for_code(test, cases[0].defines, files));
      code += requests.back().SerializeAsString() + groups.back().helpers.digest();
      requests.back().set_is_unchecked(!tests_[index].is_checked);
      requests.back().set_accepts_draft(tests_[index].accepts_draft);
    }
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("{}:{}: {}", test.suite, test.line, error.what()));
  }
  fingerprints_.push_back(resumption_.fingerprint_of(tests_[index], code));
  if (auto earlier = resumption_.take(test, fingerprints_.back())) {
    groups_.emplace_back();
    const std::scoped_lock lock(mutex_);
    finished_[index] = std::move(earlier);
    return;
  }

  auto request = requests.begin();
  for (Group& group : groups) {
    group.code = builds_.ask(agents_.target, *request++);
    group.helpers.ask(builds_, agents_.references);
    if (tools_.kind == Tools::Kind::coverage || tools_.kind == Tools::Kind::debugger) {
      v1::BuildRequest for_tool = group.code.alone;
      for_tool.set_tool(tools_.kind == Tools::Kind::coverage ? v1::TOOL_COVERAGE
                                                             : v1::TOOL_DEBUGGER);
      group.for_tool = builds_.ask(agents_.target, for_tool);
    }
  }
  groups_.push_back(std::move(groups));
}

void Runner::take_tests() {
  for (std::size_t index = 0; !stopping_ && (index = next_test_++) < tests_.size();) {
    const bool was_resumed = groups_[index].empty();
    if (was_resumed) continue;
    const auto start = Clock::now();
    Tally tally(tests_[index].test, tests_[index].cases.size());
    BuiltBy built_by;
    try {
      run_groups(index, tally, built_by);
      if (stopping_) return;
    } catch (const target::TestStopped& stopped) {
      tally.add(stopped.finding);
    } catch (const std::bad_alloc&) {
      tally.add(
          {.kind = FindingKind::out_of_memory,
           .message = fmt::format("{}:{}: its arrays don't fit in memory", tests_[index].test.suite,
                                  tests_[index].test.line_of("args"))});
    } catch (const std::exception& lost) {
      const std::optional<Finding> finding = lose_target(lost);
      if (!finding) return;
      tally.add(*finding);
    }
    const std::optional<Snapshot> snapshot = tally.snapshot();
    TestResult result = std::move(tally).finish(strict_);
    result.conditions = conditions_of(agents_.target.conditions());
    result.compiler = built_by.compiler;
    result.is_draft = built_by.is_draft;
    if (!result.cases.empty())
      result.method.timer = timer_for(tests_[index].test, target_.device());
    if (snapshot && observer_.failure_captured) observer_.failure_captured(result, *snapshot);
    try {
      if (!stopping_) {
        use_tools(index, result);
        measure(index, result);
      } else if ((tools_.kind != Tools::Kind::none || measuring_.is_asked_for()) &&
                 result.verdict == Verdict::pass) {
        return;  // It has not passed until the tool or the meter has seen it.
      }
    } catch (const std::exception& lost) {
      const std::optional<Finding> finding = lose_target(lost);
      if (!finding) return;
      result.add(*finding);
    }
    if (result.verdict == Verdict::fail)
      result.sources = excerpts_for(tests_[index].test, result.findings);
    result.fingerprint = fingerprints_[index];
    result.seconds = seconds_since(start);
    publish(index, std::move(result));
  }
}

void Runner::run_groups(std::size_t index, Tally& tally, BuiltBy& built_by) {
  const suite::Test& test = tests_[index].test;
  const std::size_t total = tests_[index].cases.size();
  const MemoryBudget::Lease lease(budget_, memory_share(test, tests_[index].cases, target_));
  bool go_on = true;
  for (auto group = groups_[index].begin(); go_on && group != groups_[index].end(); ++group) {
    observer_.progress(test.name, 0, 0);
    const Opens opens = await_builds(test, *group, built_by);
    Rig rig(tests_[index], agents_, opens, target_.device(), arena_);
    observer_.progress(test.name, tally.cases_done(), total);
    rig.run(group->cases, [&](Examination& examination, CaseResult result) {
      for (const KernelUse& kernel : examination.kernels(opens.build)) tally.add(kernel);
      go_on = tally.add(examination, std::move(result)) && !stopping_;
      observer_.progress(test.name, tally.cases_done(), total);
      return go_on;
    });
    if (const auto seed = tests_[index].shrink_seed) shrink(test, *seed, rig, tally, stopping_);
  }
}

Opens Runner::await_builds(const suite::Test& test, const Group& group, BuiltBy& built_by) {
  const target::Builds::Built code = builds_.await(group.code);
  built_by = {code.response.compiler(), built_by.is_draft || code.response.is_draft()};
  if (code.response.build().empty()) {
    Finding finding = target::finding_from(code.response.fault());
    if (finding.kind == FindingKind::build_error) {
      const char* key = test.kind == suite::Test::Kind::kernel ? "kernel" : "entry";
      finding.message = fmt::format("{}:{}: {} does not build\n{}", test.suite, test.line_of(key),
                                    test.function, finding.message);
    }
    if (!group.cases[0].defines.empty()) finding.case_id = group.cases[0].id;
    throw target::TestStopped(finding);
  }
  return {open_of_code(test, code), group.convention, group.helpers.await(builds_), code.response};
}

std::vector<Tensors> Runner::inputs_of(const PlannedTest& planned, const Group& group,
                                       const ToolPass::Cases& cases) {
  const suite::Test& test = planned.test;
  std::optional<Rig> rig;
  if (BuiltBy built_by; test.has(suite::Purpose::prepare) || test.has(suite::Purpose::plant))
    rig.emplace(planned, agents_, await_builds(test, group, built_by), target_.device(), arena_);
  std::vector<Tensors> inputs;
  for (const plan::Case* each : cases)
    inputs.push_back(rig ? rig->inputs_of(*each) : draw_inputs(test, *each, arena_));
  return inputs;
}

void Runner::measure(std::size_t index, TestResult& result) {
  if (result.verdict != Verdict::pass ||
      (!measuring_.is_asked_for() && measuring_.tracing == Measuring::Tracing::none)) {
    return;
  }
  if (measuring_.samples()) builds_.wait_for_all();
  const PlannedTest& planned = tests_[index];
  std::vector<TimingPass::Group> groups;
  for (const Group& group : groups_[index]) {
    const target::Builds::Built code = builds_.await(group.code);
    groups.push_back({group.cases, code.response, open_of_code(planned.test, code),
                      group.convention,
                      [&](const auto& cases) { return inputs_of(planned, group, cases); }});
  }
  const MemoryBudget::Lease lease(budget_, memory_share(planned.test, planned.cases, target_));
  std::size_t done = 0;
  TimingPass(planned.test, std::move(groups), {agents_.target, target_, arena_}, measuring_, result,
             [&] {
               observer_.progress(result.name, done++ % result.cases.size() + 1,
                                  result.cases.size());
             })
      .run();
}

void Runner::use_tools(std::size_t index, TestResult& result) {
  if (tools_.kind == Tools::Kind::none || result.cases.empty()) return;
  const auto is_unsupported = [](const Finding& finding) {
    return finding.kind == FindingKind::unsupported;
  };
  if (std::any_of(result.findings.begin(), result.findings.end(), is_unsupported)) return;
  const suite::Test& test = tests_[index].test;
  const MemoryBudget::Lease lease(budget_, memory_share(test, tests_[index].cases, target_));
  try {
    for (const Group& group : groups_[index]) use_tool_on(tests_[index], group, result);
  } catch (target::TestStopped& stopped) {
    // The code was loaded without the tool, so whatever stops it now is the tool's doing.
    stopped.finding.kind = FindingKind::tool_error;
    result.add(stopped.finding);
  } catch (const std::bad_alloc&) {
    result.add(
        Finding{.kind = FindingKind::tool_error, .message = "memory ran out under the tool"});
  }
}

void Runner::use_tool_on(const PlannedTest& planned, const Group& group, TestResult& result) {
  const suite::Test& test = planned.test;
  const auto was_run = [&](const CaseResult& judged) { return judged.id == group.cases[0].id; };
  if (std::none_of(result.cases.begin(), result.cases.end(), was_run)) return;
  const target::Builds::Built built = builds_.await(group.for_tool.value_or(group.code));
  if (built.response.build().empty()) {
    throw target::TestStopped(
        {.message = "it does not build for the tool\n" + built.response.fault().message()});
  }
  const v1::Open open = open_of_code(test, built);
  const auto inputs = [&](const ToolPass::Cases& cases) {
    return inputs_of(planned, group, cases);
  };
  ToolPass pass(test, result, {agents_.target, group.code.alone, group.convention, inputs}, arena_);
  if (tools_.kind == Tools::Kind::sanitizers) {
    pass.sanitize(open, group.cases);
  } else if (tools_.kind == Tools::Kind::coverage) {
    const Coverage coverage = pass.measure_coverage(open, group.cases);
    const std::scoped_lock lock(mutex_);
    outcome_.coverage.add(coverage);
  } else {
    if (tools_.before_debugger) tools_.before_debugger();
    pass.debug(open, group.cases[0]);
  }
}

void Runner::publish(std::size_t index, TestResult result) {
  const std::scoped_lock lock(mutex_);
  finished_[index] = std::move(result);
  announce_finished();
  if (observer_.advanced && published_ < finished_.size()) observer_.advanced();
}

void Runner::announce_finished() {
  for (; published_ < finished_.size() && finished_[published_]; ++published_) {
    observer_.test_finished(*finished_[published_]);
  }
}

}  // namespace sil::runner
