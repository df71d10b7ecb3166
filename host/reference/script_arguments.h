#pragma once

#include "host/reference/script.h"

namespace sil::reference {

// Decides which of a test's arguments its script is given, and returns whether the value that the
// code returned is one. A reference and `prepare` get the scalars and the inputs. A check and a
// plant get all of `args`, but may leave out the scratch arrays. The caller has the interpreter's
// turn. Throws Interpreter::Failure.
bool choose_arguments(Script& script);

}  // namespace sil::reference
