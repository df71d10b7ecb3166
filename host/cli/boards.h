#pragma once

#include <string>

namespace sil::cli {

// The address of a board's agent, from the file that SIL_BOARDS names, else boards.toml in the
// current folder, else in silpil/ of the XDG config folder. Throws InputError.
std::string address_of_board(const std::string& name);

}  // namespace sil::cli
