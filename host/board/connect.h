#pragma once

#include <functional>
#include <memory>

#include "host/board/board.h"
#include "host/target/agent_client.h"

namespace sil::board {

struct Connecting {
  // Is told what takes a while.
  std::function<void(const std::string&)> note;
  // Must stay valid as long as the connection.
  std::function<bool()> cancelled;
};

// Reaches the board's agent. Over ssh it first copies this version there, if that is missing or
// damaged, and starts it; that agent ends with the connection. `host` is a private agent. Throws
// target::TargetLost, and InputError for a `tls` folder that can't be used.
std::unique_ptr<target::AgentClient> connect(const Board& board, target::AgentClient& host,
                                             const Connecting& connecting);

}  // namespace sil::board
