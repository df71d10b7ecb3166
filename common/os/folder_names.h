#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sil::os {

// The names in a folder that a pattern such as "FOLDER/*.csv" stands for, sorted. "FOLDER/*" stands
// for all, and "FOLDER/*.*" for the files that are neither scripts nor our reports. With
// "FOLDER/***.csv" the subfolders that hold such files count too, as they always do for Python or
// MATLAB scripts, since those may be packages, classes or private/. Hidden files never count.
std::vector<std::filesystem::path> names_matching(const std::filesystem::path& pattern);

// Whether it is a folder with Python or MATLAB scripts directly in it.
bool holds_scripts(const std::filesystem::path& folder);

inline bool is_script(const std::filesystem::path& file) {
  return file.extension() == ".py" || file.extension() == ".m";
}

}  // namespace sil::os
