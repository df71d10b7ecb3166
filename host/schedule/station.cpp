#include "host/schedule/station.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/bug.h"
#include "common/base/parallel.h"
#include "common/base/verbose.h"
#include "host/code/kind.h"
#include "host/examine/inputs.h"
#include "host/examine/shrink.h"
#include "host/explain/excerpts.h"
#include "host/guide/search.h"
#include "host/guide/unreached.h"
#include "host/target/errors.h"

namespace sil::schedule {

Station::Station(const std::vector<plan::PlannedTest>& tests,
                 const std::vector<std::optional<Recipe>>& recipes, examine::Agents agents,
                 const Settings& settings, Hooks hooks)
    : tests_(tests),
      recipes_(recipes),
      agents_(agents),
      tools_(settings.tools),
      measuring_(settings.measuring),
      strict_(settings.strict),
      hooks_(std::move(hooks)),
      arena_(os::memory_size()),
      builds_(core_count() + 1),
      twins_(core_count()),
      groups_(tests.size()) {
  for (std::size_t index = 0; index < tests.size(); ++index) {
    if (!recipes[index] || recipes[index]->refusal) continue;
    for (const Recipe::Group& wanted : recipes[index]->groups) {
      Group& group =
          groups_[index].emplace_back(Group{wanted, builds_.ask(agents_.target, wanted.build)});
      group.helpers.ask(builds_, agents_.references);
      if (tools_.kind != passes::Tools::Kind::coverage &&
          tools_.kind != passes::Tools::Kind::debugger)
        continue;
      code::Build for_tool = wanted.build;
      for_tool.tool = tools_.kind == passes::Tools::Kind::coverage ? code::Build::Tool::coverage
                                                                   : code::Build::Tool::debugger;
      group.for_tool = builds_.ask(agents_.target, for_tool);
    }
  }
}

TargetInfo Station::reach(std::size_t expected_tests) {
  machine_ = target::machine_of(agents_.target, expected_tests);
  passes::check_target(measuring_, machine_);
  for (std::size_t index = 0; machine_.runs_ptx() && index < tests_.size(); ++index) {
    if (!tests_[index].is_checked) continue;
    for (Group& group : groups_[index]) {
      code::Build twin = group.build;
      twin.is_twin = true;
      group.twin = twins_.ask(agents_.target, twin);
    }
  }
  return machine_.info;
}

std::size_t Station::tests_at_once() const {
  // Other tests would take the host's cores and caches from one that is being measured.
  const bool is_alone =
      measuring_.samples() || measuring_.tracing == passes::Measuring::Tracing::required;
  return is_alone ? 1 : machine_.parallel_runs;
}

void Station::stop() {
  stopping_ = true;
  agents_.target.cancel_all();
  agents_.references.cancel_all();
}

std::optional<TestResult> Station::run(std::size_t index) {
  for (const Group& group : groups_[index]) {
    builds_.start(group.ticket);
    group.helpers.start(builds_);
    if (group.twin) twins_.start(*group.twin);
  }
  reference::Tracker tracker(tests_[index].test);
  std::optional<TestResult> result = examine(index, tracker);
  if (!result) return std::nullopt;
  result->dependencies = tracker.so_far();
  try {
    if (!stopping_) {
      use_tools(index, *result);
      measure(index, *result);
    } else if ((tools_.kind != passes::Tools::Kind::none || measuring_.is_asked_for()) &&
               result->verdict == Verdict::pass) {
      return std::nullopt;  // It has not passed until the tool or the meter has seen it.
    }
  } catch (const std::exception& error) {
    const std::optional<Finding> loss = hooks_.lost(message_of(error));
    if (!loss) return std::nullopt;
    result->add(*loss);
  }
  const suite::Test& test = tests_[index].test;
  for (Finding& finding : result->findings) code::kind_of(test).add_lines(test, finding);
  if (result->verdict == Verdict::fail)
    result->sources = explain::excerpts_for(test, result->findings);
  return result;
}

std::optional<TestResult> Station::examine(std::size_t index, reference::Tracker& tracker) {
  const suite::Test& test = tests_[index].test;
  examine::Tally tally(tests_[index]);
  BuiltBy built_by;
  try {
    run_groups(index, tally, built_by, tracker);
    if (stopping_) throw target::TargetLost("the run was stopped");
  } catch (const target::TestStopped& stopped) {
    tally.add(stopped.finding);
  } catch (const std::bad_alloc&) {
    tally.add({.kind = FindingKind::out_of_memory,
               .message = fmt::format("{}:{}: its arrays don't fit in memory{}", test.suite,
                                      test.line_of("args"), os::under_limits())});
  } catch (const std::exception& error) {
    const std::optional<Finding> loss = hooks_.lost(message_of(error));
    if (!loss) return std::nullopt;
    tally.add(*loss);
  }
  const std::optional<explain::Snapshot> snapshot = tally.snapshot();
  TestResult result = std::move(tally).finish(strict_, machine_.is_gpu());
  result.conditions = target::conditions_of(agents_.target);
  result.compiler = built_by.compiler;
  result.is_draft = built_by.is_draft;
  result.build_seconds = built_by.waited.count();
  if (!result.cases.empty()) result.method.timer = passes::timer_for(test, machine_);
  if (snapshot && hooks_.arrays_captured) hooks_.arrays_captured(result, *snapshot);
  return result;
}

void Station::run_groups(std::size_t index, examine::Tally& tally, BuiltBy& built_by,
                         reference::Tracker& tracker) {
  const suite::Test& test = tests_[index].test;
  if (const auto& refusal = recipes_[index]->refusal) throw target::TestStopped(*refusal);
  const std::size_t total = tests_[index].cases.size();
  const MemoryBudget::Lease lease(budget_, memory_share(test, tests_[index].cases, machine_));
  // Absent for a single case, a mutant or a recording, which can take no further cases.
  const std::optional<std::uint64_t> seed = tests_[index].shrink_seed;
  const bool follows_branches = seed || (tests_[index].recordings && total > 1);
  guide::Unreached unreached;
  bool is_clean = true;
  bool go_on = true;
  for (auto group = groups_[index].begin(); go_on && group != groups_[index].end(); ++group) {
    hooks_.progress(test.name, 0, 0);
    const auto start = std::chrono::steady_clock::now();
    examine::Opens opens = await_builds(test, *group, built_by, tracker);
    opens.helpers.tell = hooks_.noted;
    built_by.waited += std::chrono::steady_clock::now() - start;
    if (!opens.code.note.empty()) tally.note(opens.code.note);
    std::optional<verbose::Step> step(
        std::in_place, [&] { return test.name + ": loading the code and its reference"; });
    examine::Rig rig(tests_[index], agents_, opens, machine_, arena_);
    step.emplace([&] { return test.name + ": running and judging the cases"; });
    hooks_.progress(test.name, std::min(tally.cases_done(), total), total);
    guide::Reach reach(follows_branches && rig.traced() != nullptr ? rig.traced()->branch_table()
                                                                   : target::BranchTable());
    rig.run(group->cases, [&](examine::Examination& examination, CaseResult result) {
      reach.add(examination.planned(), examination.traced_runs(), !result.inconclusive);
      is_clean &= examination.findings().empty();
      for (const KernelUse& kernel : examination.kernels(opens.code)) tally.add(kernel);
      go_on = tally.add(examination, std::move(result)) && !stopping_;
      hooks_.progress(test.name, std::min(tally.cases_done(), total), total);
      return go_on;
    });
    if (seed && is_clean && go_on && rig.traced() != nullptr && guide::may_search(test)) {
      step.emplace([&] { return test.name + ": seeking inputs for rare branches"; });
      guide::search({test, *seed, rig, arena_, stopping_}, reach,
                    [&](examine::Examination& examination, CaseResult result) {
                      group->found.push_back(examination.planned());
                      is_clean = examination.findings().empty();
                      tally.expect_another_case();
                      return go_on = tally.add(examination, std::move(result));
                    });
    }
    rig.traced() == nullptr ? unreached.add_unknown() : unreached.add(reach);
    if (seed) examine::shrink(test, *seed, rig, tally, stopping_);
  }
  if (!is_clean) return;
  for (const std::string& sentence : unreached.notes(test)) tally.note(sentence);
}

target::Built Station::await_code(const suite::Test& test, const target::Builds::Ticket& ticket) {
  target::Built built = builds_.await(ticket);
  built.open.needs_quiet = test.deadline.has_value();
  return built;
}

examine::Opens Station::await_builds(const suite::Test& test, const Group& group, BuiltBy& built_by,
                                     reference::Tracker& tracker) {
  target::Built code = await_code(test, group.ticket);
  tracker.add(code.files_read);
  built_by.compiler = code.compiler;
  built_by.is_draft |= code.is_draft;
  if (code.failure) {
    Finding finding = *code.failure;
    code::kind_of(test).explain_build_error(test, group.cases[0].defines, finding);
    if (finding.kind == FindingKind::build_error) {
      const char* key = test.kind == suite::Test::Kind::kernel ? "kernel" : "entry";
      // A call or a program has no line to point at.
      const std::string what =
          test.origin != suite::Test::Origin::suite
              ? test.name
              : fmt::format("{}:{}: {}", test.suite, test.line_of(key), test.function);
      finding.message = fmt::format("{} does not build\n{}", what, finding.message);
    }
    if (!group.cases[0].defines.empty()) finding.case_id = group.cases[0].id;
    throw target::TestStopped(finding);
  }
  // A kernel opens no file.
  if (!is_remote() && test.kind == suite::Test::Kind::entry) tracker.follow(code.open);
  return {std::move(code), group.convention, group.helpers.await(builds_, tracker),
          group.twin ? std::optional(twins_.await(*group.twin)) : std::nullopt};
}

std::vector<Tensors> Station::inputs_of(const plan::PlannedTest& planned, const Group& group,
                                        const passes::ToolPass::Cases& cases) {
  const suite::Test& test = planned.test;
  // These cases have run before, so it learns nothing new.
  reference::Tracker tracker(test);
  std::optional<examine::Rig> rig;
  if (BuiltBy built_by; test.has(suite::Purpose::prepare) || test.has(suite::Purpose::plant))
    rig.emplace(planned, agents_, await_builds(test, group, built_by, tracker), machine_, arena_);
  std::vector<Tensors> inputs;
  for (const plan::Case* each : cases)
    inputs.push_back(rig ? rig->inputs_of(*each) : examine::draw_inputs(test, *each, arena_));
  return inputs;
}

void Station::measure(std::size_t index, TestResult& result) {
  if (result.verdict != Verdict::pass ||
      (!measuring_.is_asked_for() && measuring_.tracing == passes::Measuring::Tracing::none)) {
    return;
  }
  if (measuring_.samples()) {
    builds_.wait_for_started();
    twins_.wait_for_started();
  }
  const verbose::Step step([&] { return result.name + ": measuring"; });
  const plan::PlannedTest& planned = tests_[index];
  std::vector<passes::TimingPass::Group> groups;
  for (const Group& group : groups_[index]) {
    groups.push_back({group.cases, await_code(planned.test, group.ticket), group.convention,
                      [&](const auto& cases) { return inputs_of(planned, group, cases); }});
  }
  const MemoryBudget::Lease lease(budget_, memory_share(planned.test, planned.cases, machine_));
  std::size_t done = 0;
  passes::TimingPass(
      planned.test, std::move(groups), {agents_.target, machine_, arena_}, measuring_, result,
      [&] { hooks_.progress(result.name, done++ % result.cases.size() + 1, result.cases.size()); })
      .run();
}

void Station::use_tools(std::size_t index, TestResult& result) {
  if (tools_.kind == passes::Tools::Kind::none || result.cases.empty()) return;
  const auto is_unsupported = [](const Finding& finding) {
    return finding.kind == FindingKind::unsupported;
  };
  if (std::any_of(result.findings.begin(), result.findings.end(), is_unsupported)) return;
  const suite::Test& test = tests_[index].test;
  const verbose::Step step([&] { return test.name + ": running under the tool"; });
  const MemoryBudget::Lease lease(budget_, memory_share(test, tests_[index].cases, machine_));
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

void Station::use_tool_on(const plan::PlannedTest& planned, const Group& group,
                          TestResult& result) {
  const suite::Test& test = planned.test;
  const auto was_run = [&](const CaseResult& judged) { return judged.id == group.cases[0].id; };
  if (std::none_of(result.cases.begin(), result.cases.end(), was_run)) return;
  const target::Built built = await_code(test, group.for_tool.value_or(group.ticket));
  if (built.failure) {
    throw target::TestStopped(
        {.message = "it does not build for the tool\n" + built.failure->message});
  }
  const auto inputs = [&](const passes::ToolPass::Cases& cases) {
    return inputs_of(planned, group, cases);
  };
  passes::ToolPass pass(
      test, result, {agents_.target, machine_, built.files_read.files(), group.convention, inputs},
      arena_);
  std::vector<plan::Case> cases(group.cases.begin(), group.cases.end());
  cases.insert(cases.end(), group.found.begin(), group.found.end());
  if (tools_.kind == passes::Tools::Kind::sanitizers) {
    pass.sanitize(built.open, cases);
  } else if (tools_.kind == passes::Tools::Kind::coverage) {
    Coverage coverage = pass.measure_coverage(built.open, cases);
    code::kind_of(test).trim(coverage);
    hooks_.covered(coverage);
  } else {
    if (tools_.before_debugger) tools_.before_debugger();
    pass.debug(built.open, group.cases[0]);
  }
}

}  // namespace sil::schedule
