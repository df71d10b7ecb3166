#pragma once

#include "host/plan/case.h"
#include "host/suite/test.h"
#include "host/tensor/tensor.h"

// A case's tensors, by argument and by index. With steps, `in` arrays and outputs hold a part for
// each.
namespace sil::examine {

// Its scalars and input arrays.
Tensors draw_inputs(const suite::Test& test, const plan::Case& planned, os::SharedArena& arena);

// One input array, from the first of the default distributions.
Tensor draw_plain(const suite::Test& test, const plan::Case& planned, std::size_t argument,
                  os::SharedArena& arena);

// Of the outputs that `expected` names. Throws target::TestStopped if one does not cover its
// extent.
Tensors expected_values(const suite::Test& test, const plan::Case& planned, os::SharedArena& arena);

}  // namespace sil::examine
