#include "host/cli/run_command.h"

#include <sys/ioctl.h>

#include <algorithm>
#include <iostream>

#include "host/cli/boards.h"
#include "host/cli/interrupts.h"
#include "host/cli/tool_options.h"
#include "host/report/json.h"
#include "host/report/junit.h"
#include "host/report/lcov.h"
#include "host/report/terminal.h"
#include "host/runner/runner.h"
#include "host/support/input_error.h"
#include "host/target/errors.h"
#include "proto/wire/tools.h"
#include "target-agent/os/files.h"

namespace sil::cli {
namespace {

enum class Moment { start, end };

void write_reports(const RunOptions& options, const RunResult& run, Moment moment,
                   const Coverage& coverage = {}) {
  const auto is_due = [&](const std::string& path) {
    return !path.empty() && (moment == Moment::end || takes_early_report(path));
  };
  if (is_due(options.json)) os::write_file(options.json, report::to_json(run));
  if (is_due(options.junit)) os::write_file(options.junit, report::to_junit(run));
  if (options.coverage && is_due(*options.coverage))
    os::write_file(*options.coverage, report::to_lcov(coverage));
}

unsigned terminal_width() {
  winsize size{};
  return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

int exit_code_of(const runner::Outcome& outcome) {
  const auto any = [&](Verdict verdict) {
    return std::any_of(outcome.result.tests.begin(), outcome.result.tests.end(),
                       [&](const TestResult& test) { return test.verdict == verdict; });
  };
  if (outcome.target_lost) return kExitNoTarget;
  if (any(Verdict::fail)) return kExitFailed;
  return any(Verdict::error) || !any(Verdict::pass) || !outcome.result.complete ? kExitMistake
                                                                                : kExitPassed;
}

runner::Observer observer_for(report::Terminal& terminal, const RunOptions& options,
                              const std::vector<runner::PlannedTest>& tests, std::string& kind) {
  return {.target_reached =
              [&](TargetInfo& target) {
                check_target(options, target);
                kind = target.kind;
                target.board = options.board.value_or("");
                target.for_lack_of_gpu = !options.board && options.target == "auto" &&
                                         kind == "cpu" && !options.coverage;
                for (const v1::Tool tool : wire::kSanitizers) {
                  if (options.sanitize) target.checks.emplace_back(wire::name_of(tool));
                }
                std::size_t width = 0;
                for (const auto& planned : tests) width = std::max(width, planned.test.name.size());
                terminal.start(target, tests.size(), width);
              },
          .progress = [&](const std::string& test, std::size_t done,
                          std::size_t total) { terminal.progress(test, done, total); },
          .test_finished =
              [&](TestResult& test) {
                if (!test.findings.empty()) test.repeat = repeat_command(options, kind, test);
                terminal.test_finished(test);
              },
          .failure_captured = runner::save};
}

int run_tests(const RunOptions& options) {
  const std::string target = local_target(options);
  const std::string address = options.board ? address_of_board(*options.board) : "";
  auto tests = selected_tests(options);
  if (options.debug) narrow_for_debugger(tests);

  hold_interrupts();
  const auto local = target::AgentClient::start_private(target, options.debug);
  const auto board = options.board ? target::AgentClient::connect(address) : nullptr;
  report::Terminal terminal(std::cout, ::isatty(STDOUT_FILENO) != 0 && !options.debug,
                            terminal_width());
  std::string target_kind;
  std::atomic<bool> is_debugging = false;
  runner::Runner runner(tests, {board ? *board : *local, *local},
                        observer_for(terminal, options, tests, target_kind), options.strict,
                        {tool_of(options), [&] { is_debugging = true; }});
  const Interrupts interrupts([&] { runner.stop("interrupted"); },
                              [&] { return is_debugging.load(); });
  runner::Outcome outcome = runner.run();
  outcome.result.seed = options.seed;
  if (target_kind.empty()) {
    complain(outcome.result.problem);
  } else {
    terminal.finish(outcome.result);
    if (options.coverage) std::cout << report::summary_of(outcome.coverage) << std::endl;
  }
  write_reports(options, outcome.result, Moment::end, outcome.coverage);
  const bool was_interrupted = interrupts.signal() != 0 && !outcome.result.complete;
  return was_interrupted ? 128 + interrupts.signal() : exit_code_of(outcome);
}

}  // namespace

int run_command(const RunOptions& options) {
  RunResult nothing{.seed = options.seed, .complete = false, .problem = "the run did not finish"};
  write_reports(options, nothing, Moment::start);
  const auto give_up = [&](const std::exception& cause, int code) {
    nothing.problem = cause.what();
    complain(cause.what());
    write_reports(options, nothing, Moment::end);
    return code;
  };
  try {
    return run_tests(options);
  } catch (const InputError& mistake) {
    return give_up(mistake, kExitMistake);
  } catch (const target::TargetLost& lost) {
    return give_up(lost, kExitNoTarget);
  }
}

}  // namespace sil::cli
