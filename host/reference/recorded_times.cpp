#include "host/reference/recorded_times.h"

#include <sys/stat.h>

#include <algorithm>
#include <vector>

namespace sil::reference {

std::optional<std::int64_t> modified_at(const std::filesystem::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

std::optional<std::string> first_reordered(const RecordedTimes& recorded,
                                           const std::filesystem::path& suite_folder) {
  struct Timed {
    std::int64_t before;
    std::int64_t now;
    std::string name;
  };
  std::map<std::filesystem::path, std::vector<Timed>> by_folder;
  for (const auto& [name, before] : recorded) {
    if (const auto now = modified_at(suite_folder / name))
      by_folder[std::filesystem::path(name).parent_path()].push_back({before, *now, name});
  }
  for (auto& [folder, rivals] : by_folder) {
    if (std::ranges::none_of(rivals, [](const Timed& each) { return each.now == each.before; }))
      continue;
    std::ranges::sort(rivals, {}, &Timed::before);
    const auto swapped = std::ranges::adjacent_find(rivals, [](const Timed& a, const Timed& b) {
      return (a.before <=> b.before) != (a.now <=> b.now);
    });
    if (swapped != rivals.end())
      return swapped->now != swapped->before ? swapped->name : swapped[1].name;
  }
  return std::nullopt;
}

}  // namespace sil::reference
