#include "target-agent/emulator/stacks.h"

#include <sys/mman.h>

namespace sil::emulator {
namespace {

constexpr std::size_t kStacksPerMapping = 32;
// Linux allows a process 65,530 mappings, so later stacks share one guard for each 32.
constexpr std::size_t kGuardedStacks = 4096;
constexpr std::size_t kMargin = std::size_t{64} << 10;
constexpr std::size_t kStride = kMargin + StackPool::kBytes + kMargin;

}  // namespace

void StackPool::grow() {
  const os::Mapping& mapping =
      mappings_.emplace_back(os::Mapping::reserve(kStacksPerMapping * kStride));
  ::madvise(mapping.data(), mapping.size(), MADV_NOHUGEPAGE);
  if (tops_.size() >= kGuardedStacks) mapping.open(kMargin, mapping.size() - kMargin);
  for (std::size_t start = 0; start < mapping.size(); start += kStride) {
    mapping.open(start + kMargin, kStride - kMargin);
    // Tops at equal offsets would all compete for the same few cache sets.
    const std::size_t stagger = tops_.size() * 448 % kMargin;
    tops_.push_back(mapping.data() + start + kStride - stagger);
    free_.push_back(tops_.back());
  }
}

}  // namespace sil::emulator
