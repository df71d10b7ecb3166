#include "host/cli/target_run.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/bug.h"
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

void check_same_device(const TargetInfo& earlier, const TargetInfo& now) {
  if (earlier.kind.empty() || earlier.device() == now.device()) return;
  throw InputError(
      fmt::format("--resume: the earlier results are from {}, but the target is now {}",
                  earlier.device(), now.device()));
}

}  // namespace

TargetRun::TargetRun(const RunOptions& options, const std::vector<plan::PlannedTest>& tests,
                     std::optional<board::Board> board, RunResult earlier,
                     std::function<void()> advanced, Lent lent)
    : options_(options),
      tests_(tests),
      board_(std::move(board)),
      board_name_(board_ ? board_->name : ""),
      shard_(earlier.shard),
      timing_(options, board_name_, lent.all_tests != nullptr ? *lent.all_tests : tests),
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

schedule::Outcome TargetRun::run() {
  schedule::Outcome outcome;
  try {
    outcome = connect_and_run();
  } catch (const std::exception& error) {
    outcome.result = {.complete = false, .problem = message_of(error)};
    outcome.result.target_lost = dynamic_cast<const target::TargetLost*>(&error) != nullptr;
  }
  // Ctrl-C ends ssh too, which is then no loss of the board.
  if (is_stopped_ && !outcome.result.complete) {
    outcome.result.problem = "interrupted";
    outcome.result.target_lost = false;
  }
  complete(outcome.result);
  const std::scoped_lock lock(mutex_);
  if (outcome.result.target.kind.empty()) {
    complain(outcome.result.problem);
    standing_.problem = outcome.result.problem;
    standing_.target_lost = outcome.result.target_lost;
    // Nothing ran, so earlier failures don't decide the exit code.
    return outcome;
  }
  terminal_.finish(outcome.result);
  standing_ = outcome.result;
  return outcome;
}

schedule::Outcome TargetRun::connect_and_run() {
  const std::vector<Site> sites = sites_of(options_, board_);
  // The agents must end before the runner, which tells them whether they are still wanted.
  std::optional<schedule::Runner> runner;
  std::vector<std::optional<TargetAgents>> agents(sites.size());
  std::vector<schedule::Member> members;
  members.reserve(sites.size());
  for (std::size_t i = 0; i < sites.size(); ++i) members.push_back(member_at(sites[i], agents[i]));
  runner.emplace(tests_, std::move(members), observer(),
                 schedule::Settings{options_.strict,
                                    {tool_of(options_), [this] { is_debugging_ = true; }},
                                    timing_.measuring()},
                 schedule::Resumption(settings_of(options_) + timing_.settings(), standing_.tests));
  const auto forget = [this](schedule::Runner* /*ended*/) {
    RunResult last = so_far();
    const std::scoped_lock lock(mutex_);
    runner_ = nullptr;
    standing_ = std::move(last);
  };
  const std::unique_ptr<schedule::Runner, decltype(forget)> running(&*runner, forget);
  {
    const std::scoped_lock lock(mutex_);
    runner_ = &*runner;
  }
  if (is_stopped_) runner->stop("interrupted");
  return runner->run();
}

schedule::Member TargetRun::member_at(const Site& site, std::optional<TargetAgents>& agents) {
  const auto connect = [this, &site, &agents](std::function<bool()> is_cancelled) {
    if (lent_agents_ == nullptr) {
      agents.emplace(options_, site,
                     board::Connecting{[this](const std::string& text) { terminal_.note(text); },
                                       std::move(is_cancelled)});
    }
    const examine::Agents reached = agents ? agents->get() : lent_agents_->get();
    reached.target.on_waiting([this](unsigned ahead) { terminal_.waiting(ahead); });
    return reached;
  };
  return {site.name() == board_name_ ? "" : site.name(), connect};
}

void TargetRun::complete(RunResult& result) const {
  result.seed = options_.seed;
  result.baseline = options_.baseline;
  result.shard = shard_;
}

schedule::Observer TargetRun::observer() {
  return {.target_reached = [this](TargetInfo& target) { accept_target(target); },
          .progress = [this](const std::string& test, std::size_t done,
                             std::size_t total) { terminal_.progress(test, done, total); },
          .test_finished =
              [this](TestResult& test) {
                const bool is_of_pool = board_ && !test.ran_on.empty();
                if (!test.findings.empty())
                  test.repeat = repeat_command(options_, is_of_pool ? test.ran_on : board_name_,
                                               target_kind_, test);
                terminal_.test_finished(test);
              },
          .arrays_captured =
              [this](TestResult& test, const explain::Snapshot& snapshot) {
                explain::save(test, snapshot, board_name_);
              },
          .advanced = advanced_,
          .noted = [this](const std::string& text) { terminal_.note(text); }};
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
  complete(result);
  if (result.problem.empty()) result.problem = kUnfinished;
  return result;
}

}  // namespace sil::cli
