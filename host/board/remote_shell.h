#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "common/os/process.h"
#include "host/board/board.h"
#include "host/board/error_tail.h"
#include "host/target/connection.h"

namespace sil::board {

// `sh` on a board, through the system's ssh. Commands go to its input, so the user's login shell
// sees none of them, and one login serves everything. Its calls throw target::TargetLost.
class RemoteShell : public target::Peer {
 public:
  // Its answers start with this. Login scripts may print other things.
  static constexpr std::string_view kMark = "silpil: ";

  // `cancelled` is asked ten times a second during a call.
  RemoteShell(const Board& board, std::function<bool()> cancelled);
  ~RemoteShell() override;

  // The first call. `note` is told if the login script is slow.
  void await_login(const std::function<void(const std::string&)>& note);

  // The shell reads ahead, so wait for its answer to a command before sending that command data.
  void send(std::string_view bytes);

  // The rest of the line after the next mark. Nothing after that line is read.
  std::string answer();

  // Leads to the agent that the shell has become. After this, only abandon() may be called.
  os::Descriptor take_socket();

  // What ssh and the board wrote to stderr, and what else is known of the cause.
  std::string abandon() override;

 private:
  using Clock = std::chrono::steady_clock;

  // Waits a tenth of a second at most, and returns the events that have come.
  short poll_for(short events);
  // As much as there is room for. Returns how much that was.
  std::size_t send_some(std::string_view bytes);
  // Reads what has arrived, up to the end of an answer.
  std::optional<std::string> hear();
  // Of the `sent` bytes, ssh has read at least so many.
  [[nodiscard]] std::size_t taken_of(std::size_t sent) const;
  void await_first_answer(const std::function<void(const std::string&)>& note);

  std::string login_;
  std::function<bool()> cancelled_;
  ErrorTail errors_;
  os::Descriptor socket_;
  std::optional<os::Process> ssh_;
  // The end of what has come since the last answer, and the size of all of that.
  std::string heard_;
  std::size_t bytes_heard_ = 0;

  os::Descriptor relayed_;
  std::mutex mutex_;
  // What another process wrote into the agent's output. The mutex guards it.
  std::optional<std::string> intrusion_;
  std::jthread to_board_;
  std::jthread from_board_;
};

}  // namespace sil::board
