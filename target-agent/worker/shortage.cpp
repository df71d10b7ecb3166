#include "target-agent/worker/shortage.h"

#include <sys/mman.h>

#include <atomic>
#include <cerrno>

#include "common/os/resource_limits.h"
#include "proto/wire/faults.h"

namespace sil::worker {
namespace {

constexpr std::size_t kSpareBytes = std::size_t{4} << 20;
std::atomic<void*> spare = nullptr;

// Null if a limit refuses it.
void* map_spare() {
  void* start =
      ::mmap(nullptr, kSpareBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return start == MAP_FAILED ? nullptr : start;
}

}  // namespace

v1::Fault out_of_memory(const std::string& what) {
  return wire::make_fault(v1::Fault::OUT_OF_MEMORY, what + os::under_limits());
}

void keep_spare_memory() {
  if (os::are_mappings_limited()) spare = map_spare();
}

void release_spare_memory() {
  if (void* start = spare.exchange(nullptr)) ::munmap(start, kSpareBytes);
}

bool has_hit_limit() {
  if (!os::are_mappings_limited()) return false;
  if (errno == ENOMEM) return true;
  void* probe = map_spare();
  if (probe != nullptr) ::munmap(probe, kSpareBytes);
  return probe == nullptr;
}

}  // namespace sil::worker
