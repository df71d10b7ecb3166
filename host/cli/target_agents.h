#pragma once

#include <memory>
#include <optional>

#include "host/board/connect.h"
#include "host/cli/run_options.h"
#include "host/runner/rig.h"

namespace sil::cli {

// The boards that were named, or for `sil` one entry without a board. Throws InputError.
std::vector<std::optional<board::Board>> targets_of(const RunOptions& options);

// A private agent, and a board's if there is a board.
class TargetAgents {
 public:
  // Throws target::TargetLost and InputError.
  TargetAgents(const RunOptions& options, const std::optional<board::Board>& board,
               const board::Connecting& connecting);

  [[nodiscard]] runner::Agents get() const { return {remote_ ? *remote_ : *local_, *local_}; }

 private:
  std::unique_ptr<target::AgentClient> local_;
  std::unique_ptr<target::AgentClient> remote_;
};

}  // namespace sil::cli
