#pragma once

#include <memory>

#include "target-agent/emulator/schedule/streams.h"

namespace sil::emulator {

// The host may wait for a callback by its own means, and never call the API. So this work is also
// done, on another thread, once the API has been left alone for a while. The caller holds the
// device's mutex.
void finish_when_idle(std::shared_ptr<Work> callback);

}  // namespace sil::emulator
