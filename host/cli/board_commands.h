#pragma once

#include <optional>
#include <string>

#include "host/board/board.h"

// `pil board`. Each returns the exit code, or throws InputError.
namespace sil::cli {

// As the command line has it.
struct NewBoard {
  board::Board board;
  std::optional<std::string> tls;
  std::string target;
};

int add_board_command(NewBoard entry);
int list_boards_command();
int remove_board_command(const std::string& name);

}  // namespace sil::cli
