#include "host/cli/target_agents.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "host/board/boards_file.h"
#include "host/cli/gpus.h"
#include "host/cli/tool_options.h"
#include "host/support/input_error.h"

namespace sil::cli {
namespace {

std::unique_ptr<target::AgentClient> start_local(const RunOptions& options,
                                                 std::optional<unsigned> gpu) {
  const std::string target = local_target(options);
  if (!gpu && target != "cpu") gpu = allotted_gpu();
  return target::AgentClient::start_private(
      target, options.debug, gpu ? environment_for(*gpu) : std::map<std::string, std::string>());
}

std::set<unsigned> gpus_of(const RunOptions& options) {
  std::set<unsigned> gpus;
  if (options.gpus == std::vector<std::string>{"all"}) {
    const auto agent = target::AgentClient::start_private(local_target(options));
    const unsigned count = agent->describe(0).device().visible_gpus();
    for (unsigned gpu = 0; gpu < count; ++gpu) gpus.insert(gpu);
    return gpus;
  }
  for (const std::string& text : options.gpus) {
    const unsigned gpu = gpu_number(text, "--gpus");
    environment_for(gpu);
    if (!gpus.insert(gpu).second) throw InputError(fmt::format("--gpus has {} twice", gpu));
  }
  return gpus;
}

}  // namespace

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
    board::members_of(*targets.emplace_back(board::find_board(name)));
  }
  return targets;
}

std::string Site::name() const {
  return board ? board->name : gpu ? fmt::format("{}{}", kGpuName, *gpu) : "";
}

std::vector<Site> sites_of(const RunOptions& options, const std::optional<board::Board>& target) {
  std::vector<Site> sites;
  if (target) {
    for (board::Board& member : board::members_of(*target)) sites.push_back({std::move(member)});
  }
  for (const unsigned gpu : gpus_of(options)) sites.push_back({.gpu = gpu});
  if (sites.empty()) sites.emplace_back();
  return sites;
}

TargetAgents::TargetAgents(const RunOptions& options, const Site& site,
                           const board::Connecting& connecting)
    : local_(start_local(options, site.gpu)),
      remote_(site.board ? board::connect(*site.board, *local_, connecting) : nullptr) {}

}  // namespace sil::cli
