#include "target-agent/emulator/schedule/stacks.h"

#include <sys/mman.h>

#include "target-agent/emulator/limits.h"

namespace sil::emulator {
namespace {

constexpr std::size_t kStacksPerMapping = 32;
// Linux allows a process 65,530 mappings, so later stacks share one guard for each 32.
constexpr std::size_t kGuardedStacks = 4096;
constexpr std::size_t kMargin = std::size_t{64} << 10;
constexpr std::size_t kStride = kMargin + kStackBytes + kMargin;
// What a stack starts with where mappings are limited. Most kernels need no more.
constexpr std::size_t kFirstBytes = std::size_t{16} << 10;

// `start` is that of the stack's stride, and `top` an offset too.
void open_stack(const os::Mapping& mapping, std::size_t start, std::size_t top) {
  if (!os::are_mappings_limited()) return mapping.open(start + kMargin, kStride - kMargin);
  const std::size_t page = os::page_size();
  const std::size_t bytes = os::round_up(kFirstBytes, page);
  mapping.open_growing_stack(start + kMargin - page, os::round_up(top, page) - bytes, bytes);
}

}  // namespace

void StackPool::grow() {
  const os::Mapping& mapping =
      mappings_.emplace_back(os::Mapping::reserve(kStacksPerMapping * kStride));
  if (!os::are_mappings_limited()) {
    ::madvise(mapping.data(), mapping.size(), MADV_NOHUGEPAGE);
    if (tops_.size() >= kGuardedStacks) mapping.open(kMargin, mapping.size() - kMargin);
  }
  for (std::size_t start = 0; start < mapping.size(); start += kStride) {
    // Tops at equal offsets would all compete for the same few cache sets.
    const std::size_t top = start + kStride - tops_.size() * 448 % kMargin;
    open_stack(mapping, start, top);
    tops_.push_back(mapping.data() + top);
    free_.push_back(tops_.back());
  }
}

}  // namespace sil::emulator
