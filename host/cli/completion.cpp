#include "host/cli/completion.h"

#include <CLI/CLI.hpp>
#include <iostream>
#include <set>

#include "host/board/boards_file.h"
#include "host/code/kind.h"
#include "host/report/text.h"
#include "host/suite/load.h"

namespace sil::cli {
namespace {

using Words = std::vector<std::string>;

Words values_of(const CLI::Option& option, std::vector<std::filesystem::path> paths) {
  Words values;
  if (option.check_lname("board")) {
    for (const board::Board& each : board::read_boards(board::boards_file()))
      values.push_back(each.name);
  } else if (option.check_lname("filter")) {
    if (paths.empty()) paths.emplace_back(".");
    for (const suite::Test& test : suite::load(paths, code::rules())) values.push_back(test.name);
  } else if (const std::string type = option.get_type_name(); type.ends_with('}')) {
    // "TEXT:{on,off}".
    const std::size_t first = type.find('{') + 1;
    values = CLI::detail::split(type.substr(first, type.size() - 1 - first), ',');
  }
  return values;
}

Words candidates_for(const CLI::App* command, const Words& earlier, const std::string& word) {
  const CLI::Option* awaiting = nullptr;
  std::vector<std::filesystem::path> paths;
  for (const std::string& each : earlier) {
    if (std::exchange(awaiting, nullptr) != nullptr) continue;
    const auto named =
        command->get_subcommands([&](const CLI::App* sub) { return sub->check_name(each); });
    if (!named.empty()) {
      command = named[0];
    } else if (!each.starts_with('-')) {
      paths.emplace_back(each);
    } else if (const CLI::Option* option = command->get_option_no_throw(each);
               option != nullptr && option->get_items_expected_max() > 0) {
      awaiting = option;
    }
  }
  if (awaiting != nullptr) return values_of(*awaiting, paths);
  Words candidates;
  for (const CLI::Option* option : command->get_options()) {
    if (option->get_group().empty()) continue;  // The help leaves it out too.
    if (word.starts_with('-')) {
      for (const std::string& name : option->get_lnames()) candidates.push_back("--" + name);
    } else if (option->get_positional() && candidates.empty()) {
      candidates = values_of(*option, paths);
    }
  }
  for (const CLI::App* sub : command->get_subcommands({})) candidates.push_back(sub->get_name());
  return candidates;
}

}  // namespace

int complete(const CLI::App& program, Words words) {
  const std::string word = words.back();
  words.pop_back();
  try {
    const Words all = candidates_for(&program, words, word);
    for (const std::string& candidate : std::set(all.begin(), all.end())) {
      if (candidate.starts_with(word) && report::printable(candidate) == candidate)
        std::cout << candidate << '\n';
    }
  } catch (const std::runtime_error&) {
    return 0;  // A suite that is being written is no reason to spoil the prompt.
  }
  return 0;
}

}  // namespace sil::cli
