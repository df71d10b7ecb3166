#include "host/cli/run_command.h"

#include <algorithm>
#include <deque>
#include <iostream>

#include "host/cli/interrupts.h"
#include "host/cli/report_files.h"
#include "host/cli/selected_tests.h"
#include "host/cli/slurm_run.h"
#include "host/cli/target_run.h"
#include "host/cli/tool_options.h"
#include "host/report/comparison.h"
#include "host/report/lcov.h"
#include "host/support/input_error.h"

namespace sil::cli {
namespace {

void compare_boards(const std::vector<RunResult>& runs) {
  for (std::size_t i = 1; i < runs.size(); ++i) {
    if (runs[0].tests.empty() || runs[i].tests.empty()) continue;
    std::cout
        << '\n'
        << report::compare_runs(runs[0], runs[0].target.board, runs[i], runs[i].target.board).text
        << std::flush;
  }
}

int run_tests(const RunOptions& options, std::vector<RunResult>& starting) {
  check_tool_options(options);
  const auto targets = targets_of(options);
  auto tests = selected_tests(options);
  std::vector<plan::PlannedTest> all_tests;
  if (std::optional<Shard> shard = options.shard) {
    all_tests = std::move(tests);
    tests = tests_of_shard(options, all_tests, *shard);
    for (RunResult& run : starting) run.shard = shard;
  }
  if (options.debug) narrow_for_debugger(tests);

  hold_interrupts();
  std::deque<TargetRun> runs;
  const auto so_far = [&] {
    std::vector<RunResult> results;
    results.reserve(runs.size());
    for (const TargetRun& run : runs) results.push_back(run.so_far());
    return results;
  };
  std::optional<Checkpoints> checkpoints(std::in_place, options, so_far);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    runs.emplace_back(
        options, tests, targets[i], starting[i], [&] { checkpoints->request(); },
        Lent{.all_tests = options.shard ? &all_tests : nullptr});
  }
  const Interrupts interrupts(
      [&] {
        for (TargetRun& run : runs) run.stop();
      },
      [&] { return runs[0].is_debugging(); });
  // Without the resumed tests of a target that was not reached.
  std::vector<RunResult> outcomes(runs.size());
  Coverage coverage;
  std::vector<std::jthread> others;
  const auto run_on = [&](std::size_t index) {
    schedule::Outcome outcome = runs[index].run();
    outcomes[index] = std::move(outcome.result);
    if (index == 0) coverage = std::move(outcome.coverage);
    if (runs.size() > 1) checkpoints->request();
  };
  for (std::size_t i = 1; i < runs.size(); ++i) others.emplace_back(run_on, i);
  run_on(0);
  others.clear();
  checkpoints.reset();

  const std::vector<RunResult> results = so_far();
  compare_boards(results);
  if (options.coverage && !outcomes[0].target.kind.empty())
    std::cout << report::summary_of(coverage) << std::endl;
  const bool is_complete = std::all_of(results.begin(), results.end(),
                                       [](const RunResult& run) { return run.complete; });
  const int code =
      interrupts.signal() != 0 && !is_complete ? 128 + interrupts.signal() : exit_code_of(outcomes);
  return end_with_reports(code, options, results, coverage);
}

}  // namespace

int run_command(const RunOptions& options) {
  claim_outputs(options);
  std::vector<RunResult> starting;
  try {
    starting = starting_results(options);
  } catch (const InputError& mistake) {
    complain(mistake.what());
    write_refusal(options, mistake.what());
    return kExitMistake;
  }
  write_early_reports(options, starting);
  try {
    return options.slurm > 0 ? run_on_slurm(options) : run_tests(options, starting);
  } catch (const InputError& mistake) {
    complain(mistake.what());
    for (RunResult& run : starting) run.problem = mistake.what();
    write_final_reports(options, starting);
    return kExitMistake;
  }
}

}  // namespace sil::cli
