#pragma once

namespace sil::observer {

// Before stat(). An interpreter that can't call fesetround() asks about /dev/null/silpil-round-up,
// -down or -nearest, and this sets the calling thread's rounding so. The call should then fail.
bool is_request_for_rounding(const char* path);

}  // namespace sil::observer
