#pragma once

namespace sil::worker {

// An agent that was killed or is frozen can't end its workers, which would hold the GPU. From now
// on this process, and all that it started, ends by itself in either case.
void leave_with_agent();

}  // namespace sil::worker
