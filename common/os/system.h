#pragma once

#include <filesystem>
#include <string>
#include <vector>

// What the machine says about itself. Whatever it does not tell is empty; nothing here throws.
namespace sil::os {

// A path such as /sys/class, below SIL_SYSTEM_ROOT if that is set, as it may be in a container.
std::filesystem::path system_path(const std::filesystem::path& path);

// Without its line break, and without what follows a NUL.
std::string first_line_of(const std::filesystem::path& file);

// Sorted.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

// A Jetson or a DRIVE board.
bool is_tegra();

// As `uname -m` says it.
std::string machine_name();

std::string user_name();

// Those of this process, which lack any that the user joined after logging in.
std::vector<std::string> group_names();

// SIL_CXX, else g++.
std::string compiler_name();
// SIL_PYTHON, else python3.
std::string python_name();
// SIL_OCTAVE, else octave-cli.
std::string octave_name();

}  // namespace sil::os
