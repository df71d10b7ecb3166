#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace sil::reference {

// When the files were modified among which a reference may have taken the newest. They are in
// nanoseconds, by path from the suite's folder.
using RecordedTimes = std::map<std::string, std::int64_t>;

// Nothing if it is gone.
std::optional<std::int64_t> modified_at(const std::filesystem::path& path);

// One that has changed places with a neighbour, in the order of their times. A new clone has other
// times throughout, which say nothing. So a folder counts only while one of its times is as
// recorded.
std::optional<std::string> first_reordered(const RecordedTimes& recorded,
                                           const std::filesystem::path& suite_folder);

}  // namespace sil::reference
