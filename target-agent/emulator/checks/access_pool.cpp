#include "target-agent/emulator/checks/access_pool.h"

#include <algorithm>
#include <utility>

#include "common/os/mapping.h"
#include "proto/wire/detectors.h"
#include "target-agent/emulator/checks/race_detector.h"
#include "target-agent/worker/backend.h"

namespace sil::emulator {
namespace {

// Whole huge pages.
constexpr std::size_t kPoolStep = std::size_t{4} << 20;

std::size_t open_pool_bytes = 0;

const os::Mapping& pool_mapping() {
  static const os::Mapping& mapping = *new os::Mapping(
      os::Mapping::reserve_for_huge_pages(os::round_up(AccessPool::default_bytes(), kPoolStep)));
  return mapping;
}

// The host has counted on the least size. A limit that denies even that ends the run.
bool open_pool(std::size_t bytes) try {
  for (; open_pool_bytes < bytes; open_pool_bytes += kPoolStep)
    pool_mapping().open(open_pool_bytes, kPoolStep);
  return true;
} catch (const std::bad_alloc&) {
  if (open_pool_bytes >= wire::kLeastRaceBytes) return false;
  worker::abandon_for_memory("no memory is left for the race detector");
}

}  // namespace

std::size_t AccessPool::default_bytes() {
  static const std::size_t bytes = wire::most_race_bytes(os::usable_memory());
  return bytes;
}

AccessPool::AccessPool(std::size_t bytes) : capacity_(std::min(bytes, default_bytes())) {}

AccessPool::~AccessPool() {
  if (open_pool_bytes <= wire::kLeastRaceBytes) return;
  os::close_pages(
      {pool_mapping().data() + wire::kLeastRaceBytes, open_pool_bytes - wire::kLeastRaceBytes});
  open_pool_bytes = wire::kLeastRaceBytes;
}

Access* AccessPool::take(std::size_t count, bool is_for_small_array) {
  const std::size_t end = used_ + count * sizeof(Access);
  const std::size_t kept = is_for_small_array ? 0 : capacity_ / 8;
  if (end + kept > capacity_) return nullptr;
  if (!open_pool(end)) {
    capacity_ = open_pool_bytes;
    return nullptr;
  }
  return reinterpret_cast<Access*>(pool_mapping().data() + std::exchange(used_, end));
}

}  // namespace sil::emulator
