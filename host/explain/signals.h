#pragma once

#include "host/verdict/model.h"

namespace sil::explain {

// Adds a few elements of an argument, which holds all steps, unless there are enough
// signals already. `want` may be empty. Of many steps it keeps the peaks and the largest errors.
void add_signals(const verdict::Question& question, std::size_t argument, const Tensor& got,
                 const Tensor& want, std::vector<Signal>& signals);

}  // namespace sil::explain
