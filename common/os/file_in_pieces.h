#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace sil::os {

// Takes the next piece of a text.
using Sink = std::function<void(std::string_view)>;

// As write_file(), for a text that is too long to hold: `produce` gives it piece by piece. Throws
// std::system_error, and whatever `produce` throws.
void write_file_in_pieces(const std::filesystem::path& path,
                          const std::function<void(const Sink&)>& produce);

}  // namespace sil::os
