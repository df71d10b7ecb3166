#pragma once

#include <string>

#include "target-agent/cuda/driver.h"

namespace sil::cuda {

// Tells a GPU whose driver is missing from a machine that has none.
bool machine_has_gpu();

// The likely cause and its fix, in one line.
std::string advice_for(const DriverUnavailable& error);

// The same for any failure of the driver under `ulimit -v` or `-d`. Empty without those.
std::string advice_on_limits();

}  // namespace sil::cuda
