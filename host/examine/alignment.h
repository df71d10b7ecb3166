#pragma once

#include "host/examine/check.h"

namespace sil::examine {

// The flush run ends each array at an unmapped page, which costs it the alignment that correct code
// may rely on. If that alone made the run fail, this gives later flush runs more alignment and
// returns true, so that the case is run again. The first two runs must have been judged clean.
bool concede_alignment_if_needed(Evidence& evidence, const Checks& checks);

}  // namespace sil::examine
