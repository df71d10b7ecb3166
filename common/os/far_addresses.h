#pragma once

#include <cstddef>

// `ulimit -v` counts reserved addresses like memory, though they cost none. So under a limit,
// ranges are not reserved with the system. They are only noted here, in the middle of the address
// space, far from the heap, from libraries and from where mmap places what has no address of its
// own. What is not mapped of such a range faults as a reserved page does. Thread-safe.
namespace sil::os {

// The range starts at a multiple of kHugePage. Throws OutOfMemory.
std::byte* claim_far_addresses(std::size_t bytes);
void release_far_addresses(std::byte* start);

}  // namespace sil::os
