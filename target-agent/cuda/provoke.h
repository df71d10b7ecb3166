#pragma once

#include <string>

namespace sil::cuda {

// Commits the fault that the sanitizer of this name exists to find, to show that it is watching.
// Throws DriverError and DriverUnavailable.
void provoke(const std::string& sanitizer);

}  // namespace sil::cuda
