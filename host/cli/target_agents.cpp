#include "host/cli/target_agents.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/board/boards_file.h"
#include "host/cli/tool_options.h"
#include "host/support/input_error.h"

namespace sil::cli {

std::vector<std::optional<board::Board>> targets_of(const RunOptions& options) {
  if (!options.needs_board) return {std::nullopt};
  if (options.boards.empty()) {
    std::vector<std::string> names;
    for (const board::Board& each : board::read_boards(board::boards_file())) {
      names.push_back(each.name);
    }
    throw InputError(names.empty()
                         ? "--board is needed, and there is no board yet. To add one:\n  " +
                               board::line_that_adds("jetson")
                         : fmt::format("--board is needed: {}", fmt::join(names, ", ")));
  }
  std::vector<std::optional<board::Board>> targets;
  for (const std::string& name : options.boards) {
    if (std::count(options.boards.begin(), options.boards.end(), name) > 1) {
      throw InputError(fmt::format("--board {} is given twice", name));
    }
    targets.emplace_back(board::find_board(name));
  }
  return targets;
}

TargetAgents::TargetAgents(const RunOptions& options, const std::optional<board::Board>& board,
                           const board::Connecting& connecting)
    : local_(target::AgentClient::start_private(local_target(options), options.debug)),
      remote_(board ? board::connect(*board, *local_, connecting) : nullptr) {}

}  // namespace sil::cli
