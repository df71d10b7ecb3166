#include "host/cli/mistyped_command.h"

#include <CLI/CLI.hpp>

#include "host/cli/report_files.h"

namespace sil::cli {

void withdraw_reports_named_in(const CLI::App& app, std::span<char*> words,
                               const std::string& problem) {
  using Kind = Output::Kind;
  static const std::map<std::string, Kind> kJsonOfCommand = {
      {"run", Kind::results},   {"bench", Kind::results}, {"report", Kind::results},
      {"exec", Kind::results},  {"merge", Kind::merged},  {"mutate", Kind::mutants},
      {"doctor", Kind::checkup}};
  if (words.empty()) return;
  // A command that is itself mistyped most likely is `run`.
  const auto is_first_word = [&](const CLI::App* each) { return each->get_name() == words[0]; };
  const std::string name = app.get_subcommands(is_first_word).empty() ? "run" : words[0];
  if (!kJsonOfCommand.contains(name)) return;
  const CLI::App& command = *app.get_subcommand(name);

  RunOptions named;
  const std::map<std::string, std::string*> paths = {
      {"json", &named.json},        {"junit", &named.junit}, {"markdown", &named.markdown},
      {"html", &named.html},        {"trace", &named.trace}, {"gitlab", &named.gitlab},
      {"coverage", &named.coverage}};
  // Any other word may have been meant as a file to read.
  std::vector<std::string> others;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string word = words[i];
    const std::size_t equals = word.find('=');
    const CLI::Option* option = command.get_option_no_throw(word.substr(0, equals));
    const auto path = word.starts_with('-') && option != nullptr && !option->get_lnames().empty()
                          ? paths.find(option->get_lnames()[0])
                          : paths.end();
    if (path == paths.end()) {
      others.push_back(word.substr(word.starts_with('-') ? equals + 1 : 0));
    } else if (equals != std::string::npos) {
      *path->second = word.substr(equals + 1);
    } else if (i + 1 < words.size() && words[i + 1][0] != '-') {
      *path->second = words[++i];
    }
  }
  withdraw_reports(outputs_of(named, kJsonOfCommand.at(name)), others, problem);
}

}  // namespace sil::cli
