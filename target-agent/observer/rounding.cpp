#include "target-agent/observer/rounding.h"

#include <dlfcn.h>

#include <cfenv>
#include <cstring>

namespace sil::observer {

bool is_request_for_rounding(const char* path) {
  constexpr char kStart[] = "/dev/null/silpil-round-";
  if (path == nullptr || std::strncmp(path, kStart, sizeof kStart - 1) != 0) return false;
  const char direction = path[sizeof kStart - 1];
  // This library must not bring the mathematics library into programs that lack it.
  if (auto* set = reinterpret_cast<int (*)(int)>(::dlsym(RTLD_DEFAULT, "fesetround")))
    set(direction == 'u' ? FE_UPWARD : direction == 'd' ? FE_DOWNWARD : FE_TONEAREST);
  return true;
}

}  // namespace sil::observer
