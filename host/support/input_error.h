#pragma once

#include <stdexcept>

namespace sil {

// A mistake in the command or in a file that the user wrote. It ends the program with exit code 2.
// The text starts with "file:line: " where there is one.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace sil
