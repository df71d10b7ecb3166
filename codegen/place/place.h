#pragma once

#include "codegen/ir/builder.h"

namespace sil::codegen::place {

// What became of one of the user's loops.
struct Decision {
  Location at;
  // "for k: a kernel, with a thread for each iteration".
  std::string text;
};

// Decides what runs where, and leaves `body` as the host's code, with its launches.
std::vector<Decision> place(ir::Builder& b, ir::Block& body);

}  // namespace sil::codegen::place
