#pragma once

#include "host/reference/callee.h"

namespace sil::reference {

// A Python or Octave function. A wait for it ends with target::TargetLost once `cancelled` says so.
// With `afresh`, nothing that was loaded for other tests is used, so that files_used() is whole.
std::unique_ptr<Callee> open_script(const suite::Test& test, suite::Purpose purpose,
                                    os::SharedArena& arena, std::function<bool()> cancelled,
                                    bool afresh = false);

}  // namespace sil::reference
