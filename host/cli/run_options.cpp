#include "host/cli/run_options.h"

#include <boost/algorithm/string/replace.hpp>

namespace sil::cli {
namespace {

std::string quoted(const std::string& word) {
  constexpr const char* kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./@:,=";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) return word;
  return "'" + boost::algorithm::replace_all_copy(word, "'", "'\\''") + "'";
}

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

std::string repeat_command(const RunOptions& options, const std::string& target_kind,
                           const TestResult& test) {
  std::string command = quoted(options.program) + " run " +
                        quoted(test.suite.starts_with('-') ? "./" + test.suite : test.suite);
  command += options.board ? " --board " + quoted(*options.board) : " --target " + target_kind;
  command += " --filter " + quoted(literal_glob(test.name));
  if (const std::string& id = test.findings.at(0).case_id; !id.empty())
    command += " --case " + quoted(id);
  if (options.seed != 0) command += " --seed " + std::to_string(options.seed);
  if (options.sanitize) command += " --sanitize";
  return command;
}

}  // namespace sil::cli
