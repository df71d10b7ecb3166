#pragma once

#include <atomic>
#include <functional>

#include "host/cli/labelled_output.h"
#include "host/cli/run_options.h"
#include "host/report/terminal.h"
#include "host/session/session.h"

namespace sil::cli {

// Shows one target's run on the terminal, and gives each finding the command that repeats it.
class RunPrinter : public session::Listener {
 public:
  // With `out`, it prints plain text there in place of the standard output.
  RunPrinter(const RunOptions& options, const session::Tests& tests, const std::string& board,
             std::ostream* out = nullptr);

  void noted(const std::string& text) override { terminal_.note(text); }
  void waiting(unsigned clients_ahead) override { terminal_.waiting(clients_ahead); }
  void target_reached(const TargetInfo& target) override;
  void progressed(const std::string& test, std::size_t done, std::size_t total) override {
    terminal_.progress(test, done, total);
  }
  void test_finished(TestResult& test) override;
  void advanced() override {
    if (on_advance) on_advance();
  }
  void debugger_starts() override { is_debugging = true; }

  // The totals, or why nothing ran.
  void finish(const session::Outcome& outcome);

  std::function<void()> on_advance;
  std::atomic<bool> is_debugging = false;

 private:
  const RunOptions& options_;
  const session::Tests& tests_;
  LabelledOutput labelled_;
  report::Terminal terminal_;
  TargetInfo target_;
};

}  // namespace sil::cli
