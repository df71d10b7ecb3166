#pragma once

#include "host/result/result.h"
#include "host/suite/test.h"

namespace sil::explain {

// The lines around the places that the first findings name, or if they name none, the definition
// of the test's function. A file that can't be read as text gives none.
std::vector<Excerpt> excerpts_for(const suite::Test& test, const std::vector<Finding>& findings);

}  // namespace sil::explain
