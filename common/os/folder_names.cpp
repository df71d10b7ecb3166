#include "common/os/folder_names.h"

#include <algorithm>

#include "common/os/our_reports.h"
#include "common/os/system.h"

namespace sil::os {
namespace {
namespace fs = std::filesystem;

// A build folder may be large, and each check searches it.
constexpr int kDeepestSearched = 2;

bool is_passing(const fs::path& entry) {
  return entry.filename().string().starts_with('.') || entry.extension() == ".part" ||
         entry.filename() == "__pycache__";
}

bool leads_to(const fs::path& entry, const fs::path& extension, int depth) {
  if (is_passing(entry)) return false;
  if (entry.extension() == extension) return !is_report(entry);
  return depth > 0 && std::ranges::any_of(entries_of(entry), [&](const fs::path& inner) {
           return leads_to(inner, extension, depth - 1);
         });
}

}  // namespace

bool holds_scripts(const fs::path& folder) {
  return std::ranges::any_of(entries_of(folder), is_script);
}

std::vector<fs::path> names_matching(const fs::path& pattern) {
  const int depth = is_script(pattern) || pattern.stem() == "***" ? kDeepestSearched : 0;
  const auto matches = [&](const fs::path& entry) {
    if (!pattern.has_extension()) return !is_passing(entry);
    if (pattern.extension() != ".*") return leads_to(entry, pattern.extension(), depth);
    std::error_code unknown;
    return !is_passing(entry) && !is_script(entry) && !is_report(entry) &&
           !fs::is_directory(entry, unknown);
  };
  std::vector<fs::path> names;
  for (const fs::path& entry : entries_of(pattern.parent_path())) {
    if (matches(entry)) names.push_back(entry.filename());
  }
  return names;
}

}  // namespace sil::os
