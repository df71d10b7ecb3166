#pragma once

#include <string>
#include <vector>

namespace sil::os {

// What no compiler lists: files that flags name, such as those of further options, and the archives
// in folders that they name, which the device's linker may read.
std::vector<std::string> files_named_by(const std::vector<std::string>& flags);

}  // namespace sil::os
