#include "host/cli/run_options.h"

#include <fmt/core.h>

#include "host/support/shell_word.h"

namespace sil::cli {
namespace {

// A glob that matches only `name`, and can't be taken for an option.
std::string literal_glob(const std::string& name) {
  std::string glob;
  for (const char c : name) {
    if (c == '*' || c == '?' || c == '[' || c == '\\' || (c == '-' && glob.empty())) glob += '\\';
    glob += c;
  }
  return glob;
}

}  // namespace

std::string repeat_command(const RunOptions& options, const std::string& board,
                           const std::string& target_kind, const TestResult& test) {
  // Only a test that has passed is measured.
  const bool is_of_time =
      test.method.is_sampled() ||
      std::any_of(test.cases.begin(), test.cases.end(),
                  [](const CaseResult& each) { return each.before.has_value(); });
  std::string command = shell_word(options.program) +
                        (is_of_time && options.is_bench ? " bench " : " run ") +
                        shell_word(test.suite.starts_with('-') ? "./" + test.suite : test.suite);
  command += !board.empty() ? " --board " + shell_word(board) : " --target " + target_kind;
  command += " --filter " + shell_word(literal_glob(test.name));
  if (const std::string& id = test.findings.at(0).case_id; !id.empty())
    command += " --case " + shell_word(id);
  if (options.seed != 0) command += " --seed " + std::to_string(options.seed);
  if (!options.recordings.empty()) command += " --recordings " + shell_word(options.recordings);
  if (options.sanitize) command += " --sanitize";
  if (!options.is_checked()) command += " --checks off";
  if (!is_of_time) return command;
  if (!options.cache.empty()) command += " --cache " + options.cache;
  if (!options.timer.empty()) command += " --timer " + options.timer;
  if (!options.baseline.empty()) command += " --baseline " + shell_word(options.baseline);
  if (options.threshold) command += fmt::format(" --threshold {}", *options.threshold);
  return command;
}

}  // namespace sil::cli
