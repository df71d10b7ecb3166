#include "common/os/mapping.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

#include "common/os/far_addresses.h"
#include "common/os/large_arrays.h"

namespace sil::os {
namespace {

constexpr int kReadWrite = PROT_READ | PROT_WRITE;
constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS;

// Far addresses are not ours in the system's eyes, so nothing there may be replaced.
void map_at(std::byte* start, std::size_t bytes, int access, int flags, int fd = -1,
            std::size_t offset = 0) {
  void* got = ::mmap(start, bytes, access, are_mappings_limited() ? flags : flags | MAP_FIXED, fd,
                     static_cast<off_t>(offset));
  if (got == start) return;
  if (got != MAP_FAILED) ::munmap(got, bytes);
  throw OutOfMemory();
}

}  // namespace

Mapping::Mapping(void* start, std::size_t bytes) {
  if (start == MAP_FAILED) throw OutOfMemory();
  memory_ = {static_cast<std::byte*>(start), Unmap{bytes}};
}

void Mapping::Unmap::operator()(std::byte* start) const noexcept {
  ::munmap(start, bytes);
  if (are_mappings_limited()) release_far_addresses(start);
}

Mapping Mapping::reserve(std::size_t bytes) {
  if (are_mappings_limited()) return {claim_far_addresses(bytes), bytes};
  return {::mmap(nullptr, bytes, PROT_NONE, kAnonymous, -1, 0), bytes};
}

Mapping Mapping::reserve_for_huge_pages(std::size_t bytes) {
  if (are_mappings_limited()) return reserve(bytes);
  std::byte* start = reserve(bytes + kHugePage).memory_.release();
  const std::size_t before = -reinterpret_cast<std::uintptr_t>(start) % kHugePage;
  if (before > 0) ::munmap(start, before);
  ::munmap(start + before + round_up(bytes, page_size()), kHugePage - before);
  return {start + before, bytes};
}

void Mapping::open(std::size_t offset, std::size_t bytes) const {
  if (are_mappings_limited()) {
    map_at(data() + offset, bytes, kReadWrite, kAnonymous);
  } else if (::mprotect(data() + offset, bytes, kReadWrite) != 0) {
    throw OutOfMemory();
  }
  // Touching large arrays for the first time is several times faster in huge pages.
  if (bytes >= std::size_t{4} << 20) ::madvise(data() + offset, bytes, MADV_HUGEPAGE);
}

void Mapping::open_file(int fd, std::size_t offset, std::size_t bytes) const {
  map_at(data() + offset, bytes, kReadWrite, MAP_SHARED | MAP_NORESERVE, fd, offset);
}

void Mapping::open_growing_stack(std::size_t floor, std::size_t offset, std::size_t bytes) const {
  map_at(data() + floor, page_size(), PROT_NONE, kAnonymous);
  map_at(data() + offset, bytes, kReadWrite, kAnonymous | MAP_GROWSDOWN);
}

void close_pages(std::span<std::byte> bytes) {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(bytes.data()) % page_size();
  if (are_mappings_limited()) {
    ::munmap(bytes.data() - lead, lead + bytes.size());
    return;
  }
  ::madvise(bytes.data() - lead, lead + bytes.size(), MADV_DONTNEED);
  ::mprotect(bytes.data() - lead, lead + bytes.size(), PROT_NONE);
}

std::size_t page_size() { return ::sysconf(_SC_PAGESIZE); }

}  // namespace sil::os
