#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "host/board/board.h"
#include "host/target/connection.h"
#include "target-agent/os/process.h"

namespace sil::board {

// `sh` on a board, through the system's ssh. Commands go to its input, so the user's login shell
// sees none of them, and one login serves everything. Its calls throw target::TargetLost.
class RemoteShell : public target::Peer {
 public:
  // Lines of its output that count start with this. Login scripts may print others.
  static constexpr std::string_view kMark = "silpil: ";

  // `cancelled` is asked ten times a second during a call.
  RemoteShell(const Board& board, std::function<bool()> cancelled);
  ~RemoteShell() override;

  // The shell reads ahead, so wait for its answer to a command before sending that command data.
  void send(std::string_view bytes);

  // What follows the mark on the next line that has one. Nothing after that line is read.
  std::string answer();

  // For whatever the shell has become. After this, only abandon() may be called.
  os::Descriptor take_socket() { return std::move(socket_); }

  // What ssh and the board wrote to stderr.
  std::string abandon() override;

 private:
  void wait_for(short event);

  std::function<bool()> cancelled_;
  os::Descriptor errors_;
  os::Descriptor socket_;
  std::optional<os::Process> ssh_;
};

}  // namespace sil::board
