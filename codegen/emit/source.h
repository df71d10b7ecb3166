#pragma once

#include "codegen/emit/text.h"
#include "codegen/ir/entry.h"

namespace sil::codegen::emit {

struct Source {
  // The kernels, `kErrors`, and `compute(call, sizes of inputs..., inputs...)`, in an unnamed
  // namespace.
  std::string code;
  // The runtime's, that it needs.
  std::set<std::string> headers;
};

// `entry` has been placed.
Source source_of(const ir::Entry& entry, Text::Marks marks);

}  // namespace sil::codegen::emit
