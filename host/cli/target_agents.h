#pragma once

#include <memory>
#include <optional>

#include "host/board/connect.h"
#include "host/cli/run_options.h"
#include "host/examine/rig.h"

namespace sil::cli {

// The boards that were named, or for `sil` one entry without a board. Throws InputError.
std::vector<std::optional<board::Board>> targets_of(const RunOptions& options);

// Where an agent runs. Without either, on this machine's first GPU or the one that CTest allots.
struct Site {
  std::optional<board::Board> board;
  std::optional<unsigned> gpu;

  [[nodiscard]] std::string name() const;
};

// Those that share the run on one of targets_of(). Throws InputError and target::TargetLost.
std::vector<Site> sites_of(const RunOptions& options, const std::optional<board::Board>& target);

// A private agent, and a board's if there is a board.
class TargetAgents {
 public:
  // Throws target::TargetLost and InputError.
  TargetAgents(const RunOptions& options, const Site& site, const board::Connecting& connecting);

  [[nodiscard]] examine::Agents get() const { return {remote_ ? *remote_ : *local_, *local_}; }

 private:
  std::unique_ptr<target::AgentClient> local_;
  std::unique_ptr<target::AgentClient> remote_;
};

}  // namespace sil::cli
