#include "host/cli/target_run.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/cli/command.h"
#include "host/cli/tool_options.h"
#include "host/report/text.h"
#include "host/support/input_error.h"
#include "proto/wire/tools.h"

namespace sil::cli {
namespace {

std::string label_for(const std::string& name, const std::vector<std::string>& all) {
  std::size_t width = 0;
  for (const std::string& each : all)
    width = std::max(width, report::width_of(report::printable(each)));
  return report::padded(report::printable(name), width) + " | ";
}

// All but the suite and the target that a verdict depends on.
std::string settings_of(const RunOptions& options) {
  return fmt::format("{} {} {} {} {} {}{}", SIL_RELEASE, options.seed, options.case_id,
                     options.strict, options.sanitize, options.recordings,
                     options.is_checked() ? "" : " unchecked");
}

void check_same_device(const TargetInfo& earlier, const TargetInfo& now) {
  const auto text_of = [](const TargetInfo& target) {
    return fmt::format("{} ({})", target.name, target.architecture);
  };
  if (earlier.kind.empty() || text_of(earlier) == text_of(now)) return;
  throw InputError(
      fmt::format("--resume: the earlier results are from {}, but the target is now {}",
                  text_of(earlier), text_of(now)));
}

}  // namespace

TargetRun::TargetRun(const RunOptions& options, const std::vector<runner::PlannedTest>& tests,
                     std::optional<board::Board> board, RunResult earlier,
                     std::function<void()> advanced, Lent lent)
    : options_(options),
      tests_(tests),
      board_(std::move(board)),
      board_name_(board_ ? board_->name : ""),
      timing_(options, board_name_, tests),
      advanced_(std::move(advanced)),
      lent_agents_(lent.agents),
      labelled_(label_for(board_name_, options.boards)),
      terminal_(lent.out != nullptr         ? *lent.out
                : options.boards.size() > 1 ? labelled_
                                            : std::cout,
                lent.out == nullptr && ::isatty(STDOUT_FILENO) != 0 && !options.debug &&
                    options.boards.size() <= 1,
                terminal_width()),
      standing_(std::move(earlier)) {}

runner::Outcome TargetRun::run() {
  runner::Outcome outcome;
  try {
    outcome = connect_and_run();
  } catch (const std::exception& error) {
    outcome.result = {.complete = false, .problem = error.what()};
    outcome.target_lost = dynamic_cast<const target::TargetLost*>(&error) != nullptr;
  }
  // Ctrl-C ends ssh too, which is then no loss of the board.
  if (is_stopped_ && !outcome.result.complete) outcome.result.problem = "interrupted";
  outcome.result.seed = options_.seed;
  outcome.result.baseline = options_.baseline;
  const std::scoped_lock lock(mutex_);
  if (outcome.result.target.kind.empty()) {
    complain(outcome.result.problem);
    standing_.problem = outcome.result.problem;
    // Nothing ran, so earlier failures don't decide the exit code.
    return outcome;
  }
  terminal_.finish(outcome.result);
  standing_ = outcome.result;
  return outcome;
}

runner::Outcome TargetRun::connect_and_run() {
  std::optional<TargetAgents> own;
  if (lent_agents_ == nullptr) {
    own.emplace(options_, board_,
                board::Connecting{[this](const std::string& text) { terminal_.note(text); },
                                  [this] { return is_stopped_.load(); }});
  }
  const TargetAgents& agents = own ? *own : *lent_agents_;
  agents.get().target.on_waiting([this](unsigned ahead) { terminal_.waiting(ahead); });
  runner::Runner runner(tests_, agents.get(), observer(), options_.strict,
                        {tool_of(options_), [this] { is_debugging_ = true; }},
                        {settings_of(options_) + timing_.settings(), standing_.tests},
                        timing_.measuring());
  const auto forget = [this](runner::Runner* /*ended*/) {
    RunResult last = so_far();
    const std::scoped_lock lock(mutex_);
    runner_ = nullptr;
    standing_ = std::move(last);
  };
  const std::unique_ptr<runner::Runner, decltype(forget)> running(&runner, forget);
  {
    const std::scoped_lock lock(mutex_);
    runner_ = &runner;
  }
  if (is_stopped_) runner.stop("interrupted");
  return runner.run();
}

runner::Observer TargetRun::observer() {
  return {.target_reached = [this](TargetInfo& target) { accept_target(target); },
          .progress = [this](const std::string& test, std::size_t done,
                             std::size_t total) { terminal_.progress(test, done, total); },
          .test_finished =
              [this](TestResult& test) {
                if (!test.findings.empty())
                  test.repeat = repeat_command(options_, board_name_, target_kind_, test);
                terminal_.test_finished(test);
              },
          .failure_captured =
              [this](TestResult& test, const runner::Snapshot& snapshot) {
                runner::save(test, snapshot, board_name_);
              },
          .advanced = advanced_};
}

void TargetRun::accept_target(TargetInfo& target) {
  check_target(options_, target);
  check_same_device(standing_.target, target);
  target_kind_ = target.kind;
  target.board = board_name_;
  if (!options_.is_checked()) target.checks.clear();
  for (const v1::Tool tool : wire::kSanitizers) {
    if (options_.sanitize) target.checks.emplace_back(wire::name_of(tool));
  }
  std::size_t width = 0;
  for (const auto& planned : tests_) width = std::max(width, planned.test.name.size());
  if (!options_.trace.empty()) terminal_.show_timelines();
  terminal_.start(target, tests_.size(), width);
  if (!options_.is_checked())
    terminal_.note(
        "The checks are off, so only outputs are compared. A pass says less than usual.");
}

void TargetRun::stop() {
  is_stopped_ = true;
  const std::scoped_lock lock(mutex_);
  if (runner_ != nullptr) runner_->stop("interrupted");
}

RunResult TargetRun::so_far() const {
  const std::scoped_lock lock(mutex_);
  if (runner_ == nullptr) return standing_;
  RunResult result = runner_->so_far();
  if (result.target.kind.empty()) return standing_;
  result.seed = options_.seed;
  result.baseline = options_.baseline;
  if (result.problem.empty()) result.problem = kUnfinished;
  return result;
}

}  // namespace sil::cli
