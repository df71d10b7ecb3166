#include "target-agent/os/mapping.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <new>

#include "target-agent/os/large_arrays.h"

namespace sil::os {

Mapping::Mapping(void* start, std::size_t bytes) {
  if (start == MAP_FAILED) throw std::bad_alloc();
  memory_ = {static_cast<std::byte*>(start), Unmap{bytes}};
}

void Mapping::Unmap::operator()(std::byte* start) const noexcept { ::munmap(start, bytes); }

Mapping Mapping::reserve(std::size_t bytes) {
  return {::mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), bytes};
}

Mapping Mapping::of_file(int fd, std::size_t bytes) {
  // A huge page of the file can only be mapped at a multiple of its size.
  Mapping room = reserve(bytes + kHugePage);
  const std::size_t before = -reinterpret_cast<std::uintptr_t>(room.data()) % kHugePage;
  Mapping file(::mmap(room.data() + before, bytes, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_NORESERVE | MAP_FIXED, fd, 0),
               bytes);
  std::byte* start = room.memory_.release();
  if (before > 0) ::munmap(start, before);
  ::munmap(file.data() + round_up(bytes, page_size()), kHugePage - before);
  return file;
}

void Mapping::open(std::size_t offset, std::size_t bytes) const {
  if (::mprotect(data() + offset, bytes, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  // Touching large arrays for the first time is several times faster in huge pages.
  if (bytes >= std::size_t{4} << 20) ::madvise(data() + offset, bytes, MADV_HUGEPAGE);
}

std::size_t page_size() { return ::sysconf(_SC_PAGESIZE); }

std::size_t memory_size() {
  static const std::size_t size = [] {
    const std::size_t physical = page_size() * ::sysconf(_SC_PHYS_PAGES);
    std::size_t limit = 0;
    return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? std::min(limit, physical)
                                                               : physical;
  }();
  return size;
}

}  // namespace sil::os
