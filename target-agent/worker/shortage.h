#pragma once

#include <string>

#include "proto/sil/run.pb.h"

// Under `ulimit -v` or `-d`, a lack of memory shows as a null pointer, an abort or a stack that
// can't grow. None of that is the fault of the user's code.
namespace sil::worker {

// "its arrays don't fit in memory" becomes a fault that names the limits.
v1::Fault out_of_memory(const std::string& what);

// Sets a little memory aside, so that a lack of it can be reported.
void keep_spare_memory();
// For a worker that is about to end. A signal handler may call it.
void release_spare_memory();

// Whether a limit has refused this thread memory since errno was cleared, or is all but reached. A
// signal handler may ask.
bool has_hit_limit();

}  // namespace sil::worker
