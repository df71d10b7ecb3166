#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace sil::emulator {

// Calls `answer` in each of `count` copies of this process at once, and gives what they return. As
// soon as one returns nothing or dies, it ends the others and gives nothing. No copy outlives the
// call. Throws std::system_error.
std::optional<std::vector<std::string>> ask_forks(
    unsigned count, const std::function<std::optional<std::string>(unsigned)>& answer);

}  // namespace sil::emulator
