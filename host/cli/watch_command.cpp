#include "host/cli/watch_command.h"

#include <algorithm>
#include <csignal>
#include <iostream>
#include <sstream>
#include <thread>

#include "host/cli/command.h"
#include "host/cli/interrupts.h"
#include "host/cli/named_targets.h"
#include "host/cli/report_files.h"
#include "host/cli/run_printer.h"
#include "host/report/summary.h"
#include "host/session/watched_tests.h"
#include "host/support/input_error.h"

namespace sil::cli {
namespace {

bool has_same_verdicts(const std::vector<TestResult>& drafts, const std::vector<TestResult>& real) {
  return std::equal(drafts.begin(), drafts.end(), real.begin(), real.end(),
                    [](const TestResult& a, const TestResult& b) {
                      return a.verdict == b.verdict &&
                             (a.findings.empty() || a.findings[0].kind == b.findings.at(0).kind);
                    });
}

class Watch {
 public:
  explicit Watch(const RunOptions& options)
      : options_(options), tests_(options.paths, options), session_(local_target(options)) {}

  int run() {
    write_early_reports(options_, starting_results(options_));
    do {
      try {
        const bool has_changed = tests_.refresh();
        const bool is_mended = !std::exchange(mistake_, {}).empty();
        if (!has_changed && !is_mended) continue;
        if (const std::optional<int> code = run_due_tests()) return *code;
      } catch (const InputError& mistake) {
        if (mistake_ == mistake.what()) continue;
        mistake_ = mistake.what();
        complain(mistake_);
        report_no_run(mistake_);
        std::cout << kWaiting << std::endl;
      }
    } while (await_work());
    return 128 + (is_ending() ? interrupts_.signal() : SIGPIPE);
  }

 private:
  static constexpr const char* kWaiting = "Waiting for a file to change. Ctrl-C ends.\n";

  [[nodiscard]] bool is_ending() const { return interrupts_.signal() != 0; }

  // Returns false when it is time to end.
  bool await_work() {
    const auto gives_up = [&] { return is_ending() || !std::cout; };
    return std::exchange(is_outdated_, false) ? !gives_up()
                                              : tests_.files().await_change(true, gives_up);
  }

  void report_no_run(const std::string& problem) const {
    const RunResult nothing{.seed = options_.seed, .complete = false, .problem = problem};
    write_final_reports(options_, {&nothing, 1});
  }

  // Returns an exit code if there is no use in going on.
  std::optional<int> run_due_tests() {
    all_.complete = false;
    all_.problem = kUnfinished;
    all_.tests = tests_.results();
    write_early_reports(options_, {&all_, 1});
    // A tool or a meter takes longer than any build.
    const bool accept_drafts = options_.tool == session::Tool::none &&
                               options_.timing.timeline == session::Timing::Timeline::none;
    if (const auto due = tests_.due(accept_drafts); !due.empty()) {
      const session::Outcome outcome = run_until_saved(due, nullptr);
      if (!outcome.reached_target() && !was_cut_short_) {
        report_no_run(outcome.result.problem);
        return exit_code_of(outcome.result);
      }
      if (outcome.result.complete) confirm_drafts(outcome.result.tests);
    }
    all_.tests = tests_.results();
    all_.complete = tests_.has_all_results();
    if (all_.complete) all_.problem.clear();
    write_final_reports(options_, {&all_, 1});
    if (was_cut_short_ || is_outdated_) return std::nullopt;
    session_.warm_up();
    if (std::any_of(all_.tests.begin(), all_.tests.end(),
                    [](const auto& test) { return test.resumed; }))
      std::cout << "With the tests that did not change: "
                << report::totals_text(all_, report::Style(false)) << '\n';
    std::cout << kWaiting << std::endl;
    return std::nullopt;
  }

  void confirm_drafts(std::vector<TestResult> drafts) {
    std::erase_if(drafts, [](const TestResult& test) { return !test.is_draft; });
    if (drafts.empty() || was_cut_short_ || is_outdated_) return;
    std::cout << "That was NVRTC's build. Checking nvcc's." << std::endl;
    std::ostringstream shown;
    const RunResult real = run_until_saved(tests_.due(false), &shown).result;
    if (was_cut_short_) return;
    std::cout << (has_same_verdicts(drafts, real.tests)
                      ? "It gives the same verdicts.\n"
                      : "It gives other verdicts, and these are the ones that count:\n\n" +
                            shown.str());
  }

  session::Outcome run_until_saved(const session::Tests& due, std::ostream* out) {
    RunPrinter printer(options_, due, "", out);
    std::stop_source stopping;
    session::Outcome outcome;
    {
      was_cut_short_ = false;
      const std::jthread lookout([&](const std::stop_token& done) {
        const bool was_saved = tests_.files().await_change(
            false, [&] { return done.stop_requested() || is_ending(); });
        was_cut_short_ = was_saved || is_ending();
        if (was_cut_short_) stopping.request_stop();
      });
      outcome = session_.run(due, options_, &printer, stopping.get_token());
    }
    printer.finish(outcome);
    // What a lost target has cut short is no result.
    if (!outcome.result.target_lost && !tests_.keep(outcome.result.tests)) is_outdated_ = true;
    if (outcome.reached_target()) all_.target = outcome.result.target;
    all_.seconds = outcome.result.seconds;
    if (!outcome.result.complete) all_.problem = outcome.result.problem;
    return outcome;
  }

  const RunOptions& options_;
  Interrupts interrupts_{[] {}};
  session::WatchedTests tests_;
  session::Session session_;
  RunResult all_{.seed = options_.seed};
  // Why the suites could not be read, the last time.
  std::string mistake_;
  // The last run was stopped by a save or a signal.
  bool was_cut_short_ = false;
  // A file changed while the last run used it.
  bool is_outdated_ = false;
};

}  // namespace

int watch_command(const RunOptions& options) {
  claim_outputs(options);
  hold_interrupts();
  return Watch(options).run();
}

}  // namespace sil::cli
