#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sil::os {

// The names in a folder that a pattern such as "FOLDER/*.csv" stands for, sorted. "FOLDER/*" stands
// for all, and "FOLDER/*.*" for the files that are neither scripts nor perhaps reports. For Python
// or MATLAB scripts, the subfolders that hold such scripts count too, since they may be packages,
// classes or private/. Hidden files and reports that are being written never do.
std::vector<std::filesystem::path> names_matching(const std::filesystem::path& pattern);

// Whether it has the extension of one of our reports, and lies among scripts.
bool may_be_report(const std::filesystem::path& file);

// Whether it is a folder with Python or MATLAB scripts directly in it.
bool holds_scripts(const std::filesystem::path& folder);

inline bool is_script(const std::filesystem::path& file) {
  return file.extension() == ".py" || file.extension() == ".m";
}

}  // namespace sil::os
