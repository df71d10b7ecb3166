#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "host/board/board.h"
#include "host/examine/rig.h"
#include "host/session/listener.h"
#include "host/session/options.h"

namespace sil::session {

// One place where tests run, with its agents: a board, or a device of this machine. A board needs
// a private agent too, for the references.
class Site {
 public:
  // Without a board or a GPU's number, it is what `target.device` says.
  Site(const Target& target, std::optional<board::Board> board, std::optional<unsigned> gpu)
      : target_(target), board_(std::move(board)), gpu_(gpu) {}
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;

  // The board's, or "GPU 1", or empty.
  [[nodiscard]] std::string name() const;

  // Starts its agents, unless those of an earlier call still answer. It gives up once
  // `is_cancelled` says so. Throws target::TargetLost and InputError.
  examine::Agents connect(Listener& listener, std::function<bool()> is_cancelled);

  // Whether its end need not wait for a board's agent to leave in good order.
  void set_abandoned(bool is_abandoned) { is_abandoned_ = is_abandoned; }

 private:
  void start_agents(Listener& listener);

  const Target& target_;
  const std::optional<board::Board> board_;
  const std::optional<unsigned> gpu_;
  // The connection asks these two until it ends. The first is set only during connect().
  std::function<bool()> is_cancelled_;
  bool is_abandoned_ = false;
  std::unique_ptr<target::AgentClient> local_;
  std::unique_ptr<target::AgentClient> remote_;
};

}  // namespace sil::session
