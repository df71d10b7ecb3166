#pragma once

#include "host/examine/deadline.h"

namespace sil::examine {

// The time of a case in an ordinary run. `checked` are its runs, of which the first has completed.
// If it has passed them, an entry on a GPU is called again without the checks.
Timing time_case(const verdict::Question& question, const std::vector<v1::RunResult>& checked,
                 bool has_passed, target::Subject& subject);

}  // namespace sil::examine
