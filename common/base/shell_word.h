#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sil {

// `text` as one word of a POSIX shell, in quotes only if it needs them.
std::string shell_word(const std::string& text);

// The words of a command, with quotes and backslashes read as a POSIX shell does. Nothing is
// expanded.
std::vector<std::string> shell_words(std::string_view command);

}  // namespace sil
