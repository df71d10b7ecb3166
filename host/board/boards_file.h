#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/board/board.h"

// boards.toml. Everything here throws InputError.
namespace sil::board {

// The file that SIL_BOARDS names, else boards.toml in the current folder if there is one, else in
// silpil/ of the XDG config folder.
std::filesystem::path boards_file();

// None if there is no such file.
std::vector<Board> read_boards(const std::filesystem::path& file);

// The board of that name, or "user@host" itself.
Board find_board(const std::string& name);

// The boards of a pool, or else the board itself.
std::vector<Board> members_of(const Board& board);

// The line to type that adds a board of this name.
std::string line_that_adds(const std::string& name);

// These keep the rest of the file as it is, comments too, or else change nothing.
void add_board(const std::filesystem::path& file, const Board& board);
void remove_board(const std::filesystem::path& file, const std::string& name);

}  // namespace sil::board
