#pragma once

#include "host/reference/callee.h"
#include "host/reference/script.h"

namespace sil::reference {

// A Python or Octave function. A wait for it ends with target::TargetLost once `cancelled` says so.
std::unique_ptr<Callee> open_script(const suite::Test& test, suite::Purpose purpose,
                                    std::shared_ptr<Interpreter> interpreter,
                                    os::SharedArena& arena, std::function<bool()> cancelled,
                                    Script::Tell tell = {});

// Has the helper's interpreter forget what other tests have loaded, and the files that they opened.
// Throws as a Callee does.
void start_afresh(const suite::Test& test, suite::Purpose purpose,
                  std::shared_ptr<Interpreter> interpreter, std::function<bool()> cancelled);

}  // namespace sil::reference
