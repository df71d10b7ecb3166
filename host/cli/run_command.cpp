#include "host/cli/run_command.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <iostream>

#include "host/cli/command.h"
#include "host/cli/interrupts.h"
#include "host/cli/library_call.h"
#include "host/cli/named_targets.h"
#include "host/cli/report_files.h"
#include "host/cli/run_printer.h"
#include "host/cli/slurm_run.h"
#include "host/report/comparison.h"
#include "host/report/lcov.h"
#include "host/session/run.h"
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

session::Tests chosen_tests(const RunOptions& options) {
  std::vector<session::Call> calls;
  if (options.whole_program) {
    const std::string folder = options.needs_board ? "" : std::filesystem::current_path().string();
    calls.push_back(session::call_of(*options.whole_program, folder));
  } else if (!options.call.empty()) {
    calls.push_back(read_call(options.call));
  } else {
    return session::tests_at(options.paths, options);
  }
  return session::tests_of(std::move(calls), options);
}

int run_tests(const RunOptions& options, std::vector<RunResult>& starting) {
  check_tool_options(options);
  std::deque<session::Session> sessions = sessions_for(options);
  session::Tests tests = chosen_tests(options);
  session::Tests all_tests;
  if (std::optional<Shard> shard = options.shard) {
    all_tests = std::move(tests);
    tests = session::tests_of_shard(all_tests, options, options.first_board(), *shard);
    for (RunResult& run : starting) run.shard = shard;
  }

  hold_interrupts();
  std::deque<RunPrinter> printers;
  std::deque<session::Run> runs;
  const auto so_far = [&] {
    std::vector<RunResult> results;
    results.reserve(runs.size());
    for (const session::Run& run : runs) results.push_back(run.so_far());
    return results;
  };
  std::optional<Checkpoints> checkpoints(std::in_place, options, so_far);
  for (std::size_t i = 0; i < sessions.size(); ++i) {
    RunPrinter& printer = printers.emplace_back(options, tests, sessions[i].board_name());
    printer.on_advance = [&] { checkpoints->request(); };
    runs.emplace_back(sessions[i], tests, options, printer,
                      session::Part{starting[i], options.shard ? &all_tests : nullptr});
  }
  const Interrupts interrupts(
      [&] {
        for (session::Run& run : runs) run.stop();
      },
      [&] { return printers[0].is_debugging.load(); });
  // Without the resumed tests of a target that was not reached, which don't decide the exit code.
  std::vector<RunResult> outcomes(runs.size());
  session::Outcome first;
  session::execute_together(runs, [&](std::size_t index, session::Outcome outcome) {
    sessions[index].disconnect();
    printers[index].finish(outcome);
    outcomes[index] = outcome.result;
    if (index == 0) first = std::move(outcome);
    if (runs.size() > 1) checkpoints->request();
  });
  checkpoints.reset();
  if (!options.call.empty()) answer_call(options.call, std::move(first.outputs));

  const std::vector<RunResult> results = so_far();
  compare_boards(results);
  if (!options.coverage.empty() && first.reached_target())
    std::cout << report::summary_of(first.coverage) << std::endl;
  const bool is_complete = std::all_of(results.begin(), results.end(),
                                       [](const RunResult& run) { return run.complete; });
  const int code =
      interrupts.signal() != 0 && !is_complete ? 128 + interrupts.signal() : exit_code_of(outcomes);
  return end_with_reports(code, options, results, first.coverage);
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
