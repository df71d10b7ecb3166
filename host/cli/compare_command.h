#pragma once

#include <string>
#include <vector>

namespace sil::cli {

// Holds the first run in these files against each other one. Returns the exit code. Throws
// InputError and std::system_error.
int compare_command(const std::vector<std::string>& files);

}  // namespace sil::cli
