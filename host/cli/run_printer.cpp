#include "host/cli/run_printer.h"

#include <unistd.h>

#include <algorithm>

#include "host/cli/command.h"
#include "host/report/text.h"

namespace sil::cli {
namespace {

std::string label_for(const std::string& name, const std::vector<std::string>& all) {
  std::size_t width = 0;
  for (const std::string& each : all)
    width = std::max(width, report::width_of(report::printable(each)));
  return report::padded(report::printable(name), width) + " | ";
}

}  // namespace

RunPrinter::RunPrinter(const RunOptions& options, const session::Tests& tests,
                       const std::string& board, std::ostream* out)
    : options_(options),
      tests_(tests),
      labelled_(label_for(board, options.boards)),
      terminal_(out != nullptr              ? *out
                : options.boards.size() > 1 ? labelled_
                                            : std::cout,
                out == nullptr && ::isatty(STDOUT_FILENO) != 0 &&
                    options.tool != session::Tool::debugger && options.boards.size() <= 1,
                terminal_width()) {}

void RunPrinter::target_reached(const TargetInfo& target) {
  target_ = target;
  std::size_t width = 0;
  for (const auto& planned : tests_) width = std::max(width, planned.test.name.size());
  if (!options_.trace.empty()) terminal_.show_timelines();
  terminal_.start(target, tests_.size(), width);
  if (!options_.is_checked)
    terminal_.note(
        "The checks are off, so only outputs are compared. A pass says less than usual.");
}

void RunPrinter::test_finished(TestResult& test) {
  const bool is_of_pool = !target_.board.empty() && !test.ran_on.empty();
  if (!test.findings.empty())
    test.repeat =
        repeat_command(options_, is_of_pool ? test.ran_on : target_.board, target_.kind, test);
  options_.whole_program ? terminal_.program_finished(test) : terminal_.test_finished(test);
}

void RunPrinter::finish(const session::Outcome& outcome) {
  if (outcome.reached_target()) {
    terminal_.finish(outcome.result);
  } else {
    complain(outcome.result.problem);
  }
}

}  // namespace sil::cli
