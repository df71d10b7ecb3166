#include "target-agent/worker/own_bugs.h"

#include "common/base/bug.h"

namespace sil::worker {
namespace {

void (*on_bug)(const std::exception&) = nullptr;

}  // namespace

void intercept_bugs(void (*handler)(const std::exception&)) { on_bug = handler; }

// The linker sends every `throw` here, those of the statically linked standard library too.
// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for a wrapper.
extern "C" [[noreturn]] void __real___cxa_throw(void* object, void* type, void (*destroy)(void*));

extern "C" [[noreturn]] void __wrap___cxa_throw(void* object, void* type, void (*destroy)(void*)) {
  if (on_bug == nullptr) __real___cxa_throw(object, type, destroy);
  try {
    __real___cxa_throw(object, type, destroy);
  } catch (const std::exception& error) {
    if (is_bug(error)) on_bug(error);
    throw;
  }
}
// NOLINTEND(bugprone-reserved-identifier)

}  // namespace sil::worker
