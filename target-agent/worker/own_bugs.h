#pragma once

#include <exception>

namespace sil::worker {

// Calls `handler`, which must not return, at the place where the worker's own code throws what
// is_bug(). The user's code calls ours, so such an exception must not travel up the stack: it would
// end as the user's crash, or be swallowed by the user's `catch`. The user's code has a C++ runtime
// of its own, whose exceptions never come here.
void intercept_bugs(void (*handler)(const std::exception&));

}  // namespace sil::worker
