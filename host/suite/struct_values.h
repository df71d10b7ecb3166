#pragma once

#include "host/suite/document.h"
#include "host/suite/test.h"

namespace sil::suite {

// The values that a table of fields gives a struct: one for each way to choose among its fields'
// lists. Throws MistakeAt.
std::vector<Value> struct_values(const Node& node, const Declared& declared, Test& test);

}  // namespace sil::suite
