#pragma once

#include <functional>

#include "host/init/model.h"

namespace sil::init {

// Walks the function with the model's values as they are at that moment.
using Retrace = std::function<Trace()>;

// Gives a kernel's launch the block and grid that no launch site told, from its body. `bound` is
// that of its __launch_bounds__, or 0.
void complete_launch(Model& model, std::int64_t bound, const Retrace& retrace);

// Fixes the integers that only say how large a block is. If no launch depends on any size, it fixes
// them all, since such a launch covers only the sizes that its program has.
void pin_launch_sizes(Model& model, const Trace& trace);

}  // namespace sil::init
