#pragma once

#include <cstddef>
#include <span>

// Hints about memory that pay for large arrays. They ignore small ones, and change no contents
// unless they say so.
namespace sil::os {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

// For shared memory that is about to be written whole. In huge pages it is touched, mapped, pinned
// and freed several times faster. That needs Linux 6.1.
void use_huge_pages(std::span<const std::byte> shared);

// Takes it out of this process until its next use. Shared memory keeps its contents, and private
// memory loses them.
void let_go_of(std::span<const std::byte> memory);

}  // namespace sil::os
