#include "common/os/large_arrays.h"

#include <sys/mman.h>

#include <cstdint>

#include "common/base/parallel.h"

namespace sil::os {
namespace {

constexpr std::size_t kLarge = std::size_t{32} << 20;
// MADV_COLLAPSE. Unlike MADV_HUGEPAGE it needs no setting that systems have off for shared memory.
constexpr int kCollapse = 25;

std::span<std::byte> huge_pages_within(std::span<const std::byte> memory) {
  if (memory.size() < kLarge) return {};
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory.data()) % kHugePage;
  return {const_cast<std::byte*>(memory.data()) + skipped,
          (memory.size() - skipped) / kHugePage * kHugePage};
}

}  // namespace

void use_huge_pages(std::span<const std::byte> shared) {
  const std::span<std::byte> pages = huge_pages_within(shared);
  if (pages.empty()) return;
  parallel_for(pages.size(), kHugePage, [&](std::size_t begin, std::size_t /*end*/) {
    // A range without any page is not collapsed.
    [[maybe_unused]] const std::byte touched = *static_cast<volatile std::byte*>(&pages[begin]);
    ::madvise(&pages[begin], kHugePage, kCollapse);
  });
}

void let_go_of(std::span<const std::byte> memory) {
  const std::span<std::byte> pages = huge_pages_within(memory);
  if (!pages.empty()) ::madvise(pages.data(), pages.size(), MADV_DONTNEED);
}

}  // namespace sil::os
