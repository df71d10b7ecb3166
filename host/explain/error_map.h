#pragma once

#include "host/explain/snapshot.h"

namespace sil::explain {

// It takes little memory, however large the output is and however much of it is wrong. The caller
// names the case.
ErrorMap map_of(const Snapshot::WrongOutput& output);

}  // namespace sil::explain
