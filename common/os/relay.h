#pragma once

#include <optional>
#include <string>

// Carries a stream of bytes from one descriptor to another, until either is closed. Writing to a
// closed socket raises no signal.
namespace sil::os {

void relay(int from, int to);

// For a pipe that other processes may write to as well, such as the output of a login.
void relay_into_frames(int from, int to);

// Undoes that. It passes on no frame that another writer has broken into, but stops there and
// returns the start of what that wrote, or "" if that is not known.
std::optional<std::string> relay_out_of_frames(int from, int to);

}  // namespace sil::os
