#include "host/cli/board_commands.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/shell_word.h"
#include "host/board/boards_file.h"
#include "host/cli/command.h"
#include "host/report/text.h"
#include "host/support/input_error.h"

namespace sil::cli {

using report::printable;

int add_board_command(NewBoard entry) {
  board::Board& board = entry.board;
  if (!board.pool.empty()) {
    board::members_of(board);
  } else if (board.ssh.empty() == board.address.empty()) {
    throw InputError("give either USER@HOST or --address:\n  " + board::line_that_adds(board.name));
  }
  board.on_cpu = entry.target == "cpu";
  if (entry.tls == "") throw InputError("--tls is empty; name a folder that `pil certs` made");
  if (entry.tls) board.tls = std::filesystem::absolute(*entry.tls).lexically_normal();
  const std::filesystem::path file = board::boards_file();
  board::add_board(file, board);
  fmt::print("Added {} to {}. To try it:\n  pil doctor --board {}\n", printable(board.name),
             printable(file.string()),
             printable(shell_word(board.pool.empty() ? board.name : board.pool[0])));
  return kExitPassed;
}

int list_boards_command() {
  const std::filesystem::path file = board::boards_file();
  const std::vector<board::Board> boards = board::read_boards(file);
  if (boards.empty()) {
    fmt::print("There is no board in {}. To add one:\n  {}\n", printable(file.string()),
               board::line_that_adds("jetson"));
  }
  std::size_t width = 0;
  for (const board::Board& board : boards)
    width = std::max(width, report::width_of(printable(board.name)));
  for (const board::Board& board : boards) {
    fmt::print(
        "{}  {}{}{}\n", report::padded(printable(board.name), width),
        printable(!board.pool.empty() ? fmt::format("pool of {}", fmt::join(board.pool, ", "))
                  : board.ssh.empty() ? "address " + board.address
                                      : "ssh " + board.ssh),
        board.tls.empty() ? "" : ", mutual TLS", board.on_cpu ? ", CPU target" : "");
  }
  return kExitPassed;
}

int remove_board_command(const std::string& name) {
  const std::filesystem::path file = board::boards_file();
  board::remove_board(file, name);
  fmt::print("Removed {} from {}.\n", printable(name), printable(file.string()));
  return kExitPassed;
}

}  // namespace sil::cli
