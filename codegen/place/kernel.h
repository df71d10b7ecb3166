#pragma once

#include "codegen/ir/builder.h"

namespace sil::codegen::place {

// Why threads can't run `region`, or nothing if they can.
std::optional<std::string> obstacle_in(const ir::Statement& region);

// Host statements that run `region` as a kernel. If it is a loop that is marked as shared among
// threads, so may be the loops in it; else one thread runs it.
ir::Block launch_of(ir::Builder& b, ir::Statement region);

// Has kernels load what they need of arrays that never change, so that the host need not wait for
// a sum only to pass it on.
void sink_loads(ir::Builder& b, ir::Block& body);

}  // namespace sil::codegen::place
