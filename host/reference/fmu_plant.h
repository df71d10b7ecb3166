#pragma once

#include <span>

#include "host/plan/case.h"
#include "host/suite/test.h"

namespace sil::reference {

// Writes a C++ plant that steps the test's FMU, with its variables matched to the test's arguments
// by name. Throws data::Unusable, also if an array of some case does not fit.
suite::HostFunction write_fmu_plant(const suite::Test& test, std::span<const plan::Case> cases);

}  // namespace sil::reference
