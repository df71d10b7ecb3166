#include "host/cli/command.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "host/report/text.h"
#include "host/suite/load.h"
#include "host/support/input_error.h"

namespace sil::cli {
namespace fs = std::filesystem;

int exit_code_of(const RunResult& run, bool target_lost) {
  const auto any = [&](Verdict verdict) {
    return std::any_of(run.tests.begin(), run.tests.end(),
                       [&](const TestResult& test) { return test.verdict == verdict; });
  };
  if (target_lost) return kExitNoTarget;
  if (any(Verdict::fail)) return kExitFailed;
  return any(Verdict::error) || !any(Verdict::pass) || !run.complete ? kExitMistake : kExitPassed;
}

unsigned terminal_width() {
  winsize size{};
  return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

std::vector<runner::PlannedTest> selected_tests(const RunOptions& options) {
  std::vector<fs::path> paths(options.paths.begin(), options.paths.end());
  if (paths.empty()) paths.emplace_back(".");
  auto tests = runner::select(suite::load(paths), options.filters, options.case_id, options.seed);
  for (runner::PlannedTest& planned : tests) planned.is_checked = options.is_checked();
  if (options.recordings.empty()) return tests;
  if (!fs::is_directory(options.recordings)) {
    throw InputError(fmt::format("--recordings: there is no folder {}; `sil record` makes it",
                                 options.recordings));
  }
  for (runner::PlannedTest& planned : tests) {
    planned.recordings = options.recordings;
    // Smaller cases were not recorded.
    if (planned.test.has(suite::Purpose::reference) || planned.test.has(suite::Purpose::prepare))
      planned.shrink_seed.reset();
  }
  return tests;
}

bool takes_early_report(const std::string& path) {
  return fs::is_directory(path) || !fs::exists(path) ||
         fs::is_regular_file(fs::symlink_status(path));
}

void complain(const std::string& message) {
  std::string text;
  for (const std::string& line : report::printable_lines(message)) text += line + '\n';
  std::cerr << text;
}

}  // namespace sil::cli
