#include "host/cli/command.h"

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "common/os/resource_limits.h"
#include "host/report/text.h"

namespace sil::cli {

int exit_code_for(const std::string& problem, int otherwise) {
  return tells_of_bug(problem) ? kExitBug : otherwise;
}

int exit_code_of(const RunResult& run) {
  if (tells_of_bug(run.problem)) return kExitBug;
  // What goes wrong with a worker under a tool comes as a finding.
  for (const TestResult& test : run.tests) {
    for (const Finding& finding : test.findings) {
      if (finding.kind == FindingKind::tool_error && tells_of_bug(finding.message)) return kExitBug;
    }
  }
  const auto any = [&](Verdict verdict) {
    return std::any_of(run.tests.begin(), run.tests.end(),
                       [&](const TestResult& test) { return test.verdict == verdict; });
  };
  if (run.target_lost) return kExitNoTarget;
  if (any(Verdict::fail)) return kExitFailed;
  return any(Verdict::error) || !any(Verdict::pass) || !run.complete ? kExitMistake : kExitPassed;
}

int exit_code_of(std::span<const RunResult> runs) {
  for (const int code : {kExitBug, kExitNoTarget, kExitFailed, kExitMistake}) {
    for (const RunResult& run : runs) {
      if (exit_code_of(run) == code) return code;
    }
  }
  return kExitPassed;
}

unsigned terminal_width() {
  winsize size{};
  return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

int unless_output_is_lost(int code) {
  const bool is_written = std::cout.flush() && std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
  struct stat output {};
  if (is_written || ::fstat(STDOUT_FILENO, &output) != 0 || S_ISFIFO(output.st_mode) ||
      S_ISSOCK(output.st_mode))
    return code;
  const auto& limit = os::file_limit();
  const bool is_at_limit =
      limit && S_ISREG(output.st_mode) && static_cast<std::size_t>(output.st_size) >= limit->bytes;
  complain(is_at_limit ? "cannot write all the output under " + limit->text()
                       : "cannot write the standard output; its disk may be full");
  return code == kExitPassed ? kExitMistake : code;
}

void complain(const std::string& message) {
  std::string text;
  for (const std::string& line : report::printable_lines(message)) text += line + '\n';
  std::cerr << text;
}

}  // namespace sil::cli
