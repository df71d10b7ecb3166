#pragma once

#include <string>

namespace sil {

// `text` as one word of a POSIX shell, in quotes only if it needs them.
std::string shell_word(const std::string& text);

}  // namespace sil
