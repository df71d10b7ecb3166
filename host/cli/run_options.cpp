#include "host/cli/run_options.h"

#include <fmt/core.h>

#include "common/base/shell_word.h"
#include "host/session/gpus.h"
#include "host/support/literal_glob.h"

namespace sil::cli {

std::vector<std::string> judging_arguments(const RunOptions& options) {
  std::vector<std::string> words;
  const auto add = [&](const char* name, const std::string& value) {
    words.insert(words.end(), {name, value});
  };
  if (options.seed != 0) add("--seed", std::to_string(options.seed));
  if (!options.recordings.empty()) add("--recordings", options.recordings);
  if (options.tool == session::Tool::sanitizers) words.emplace_back("--sanitize");
  if (!options.like.empty()) add("--like", options.like);
  if (!options.is_checked) add("--checks", "off");
  for (const std::string& folder : options.include) add("-I", folder);
  for (const std::string& define : options.defines) add("-D", define);
  return words;
}

std::vector<std::string> timing_arguments(const RunOptions& options) {
  std::vector<std::string> words;
  const auto add = [&](const char* name, const std::string& value) {
    words.insert(words.end(), {name, value});
  };
  const session::Timing& timing = options.timing;
  if (timing.cache) add("--cache", name_of(*timing.cache));
  if (timing.timer) add("--timer", name_of(*timing.timer));
  if (!timing.baseline.empty()) add("--baseline", timing.baseline);
  if (timing.threshold_percent) add("--threshold", fmt::format("{}", *timing.threshold_percent));
  return words;
}

std::string repeat_command(const RunOptions& options, const std::string& board,
                           const std::string& target_kind, const TestResult& test) {
  if (options.whole_program) {
    std::string command = shell_word(options.program);
    for (const std::string& word : options.typed) command += " " + shell_word(word);
    return command;
  }
  // Only a test that has passed is measured.
  const bool is_of_time =
      test.method.is_sampled() ||
      std::any_of(test.cases.begin(), test.cases.end(),
                  [](const CaseResult& each) { return each.before.has_value(); });
  std::string command = shell_word(options.program) +
                        (is_of_time && options.timing.samples ? " bench " : " run ") +
                        shell_word(test.suite.starts_with('-') ? "./" + test.suite : test.suite);
  command += !board.empty() ? " --board " + shell_word(board) : " --target " + target_kind;
  if (test.ran_on.starts_with(session::kGpuName))
    command += " --gpus " + test.ran_on.substr(session::kGpuName.size());
  command += " --filter " + shell_word(literal_glob(test.name));
  if (const std::string& id = test.findings.at(0).case_id; !id.empty())
    command += " --case " + shell_word(id);
  for (const std::string& word : judging_arguments(options)) command += " " + shell_word(word);
  if (!is_of_time) return command;
  for (const std::string& word : timing_arguments(options)) command += " " + shell_word(word);
  return command;
}

}  // namespace sil::cli
