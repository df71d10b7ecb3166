// Device, pinned and managed memory, and reserved addresses.
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <sstream>

#include "tests/boards/fake_driver/fake.h"

namespace fake {
namespace {

constexpr std::size_t kPageBytes = std::size_t{64} << 10;

struct Region {
  std::size_t bytes;
  // The device's own view. Only of managed memory does it differ from the CPU's.
  Address view;
  // What the device may touch.
  Address usable_from;
  Address usable_to;
};

std::mutex mutex;
auto& regions = *new std::map<Address, Region>;

// With an executor, all memory is one file, at addresses that are free in its process too.
constexpr Address kFileStart = Address{1} << 45;
constexpr Address kFileBytes = Address{1} << 40;

int memory_file() {
  static const int file = [] {
    const int made = static_cast<int>(::syscall(SYS_memfd_create, "device", 0));
    return ::ftruncate(made, kFileBytes) == 0 ? made : -1;
  }();
  return file;
}

Address map(std::size_t bytes, int flags = MAP_PRIVATE) {
  if (has_executor()) {
    static std::atomic<Address> used = 0;
    const Address offset = used.fetch_add((bytes / kPageBytes + 2) * kPageBytes);
    return reinterpret_cast<Address>(::mmap(reinterpret_cast<void*>(kFileStart + offset), bytes,
                                            PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                                            memory_file(), static_cast<off_t>(offset)));
  }
  return reinterpret_cast<Address>(
      ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
}

Address add(Address start, std::size_t bytes, Address view) {
  const std::scoped_lock lock(mutex);
  regions[start] = {bytes, view, start, start + bytes};
  return start;
}

Address allocate(std::size_t bytes) {
  const Address start = map(bytes);
  return add(start, bytes, start);
}

std::pair<const Address, Region>* region_at(Address address) {
  auto after = regions.upper_bound(address);
  if (after == regions.begin()) return nullptr;
  --after;
  return address < after->first + after->second.bytes ? &*after : nullptr;
}

void set_usable(Address start, std::size_t bytes) {
  const std::scoped_lock lock(mutex);
  Region& region = region_at(start)->second;
  region.usable_from = start;
  region.usable_to = start + bytes;
}

}  // namespace

std::byte* reach(Address start, std::size_t bytes) {
  const std::scoped_lock lock(mutex);
  const auto* found = region_at(start);
  if (found == nullptr || bytes == 0) return reinterpret_cast<std::byte*>(start);
  const auto& [first, region] = *found;
  if ((start < region.usable_from || start + bytes > region.usable_to) && !is_broken("guard-pages"))
    throw Fault{setting("FAKE_CUDA_FAULT", 700)};
  return reinterpret_cast<std::byte*>(region.view + (start - first));
}

std::string list_usable_memory() {
  const std::scoped_lock lock(mutex);
  std::ostringstream list;
  for (const auto& [start, region] : regions) {
    if (region.usable_to == region.usable_from) continue;
    list << " memory " << memory_file() << ' ' << region.usable_from << ' '
         << region.usable_to - region.usable_from << ' ' << region.usable_from - kFileStart;
  }
  return list.str();
}

bool is_pageable(Address start) {
  const std::scoped_lock lock(mutex);
  return region_at(start) == nullptr;
}

void close_managed_memory(bool closed) {
  const std::scoped_lock lock(mutex);
  for (const auto& [start, region] : regions) {
    if (region.view != start)
      ::mprotect(reinterpret_cast<void*>(start), region.bytes, closed ? 0 : PROT_READ | PROT_WRITE);
  }
}

}  // namespace fake

using namespace fake;

extern "C" {

int cuMemAlloc_v2(Address* start, std::size_t bytes) {
  if (is_broken("full")) return sil::cuda::kOutOfMemory;
  *start = allocate(bytes);
  return 0;
}

int cuMemHostAlloc(void** start, std::size_t bytes, unsigned /*flags*/) {
  *start = reinterpret_cast<void*>(allocate(bytes));
  return 0;
}

int cuMemAllocManaged(Address* start, std::size_t bytes, unsigned /*flags*/) {
  *start = map(bytes, MAP_SHARED);
  add(*start, bytes,
      reinterpret_cast<Address>(
          ::mremap(reinterpret_cast<void*>(*start), 0, bytes, MREMAP_MAYMOVE)));
  return 0;
}

int cuMemFree_v2(Address start) {
  cuCtxSynchronize();
  const std::scoped_lock lock(mutex);
  if (const auto region = regions.extract(start))
    ::munmap(reinterpret_cast<void*>(start), region.mapped().bytes);
  return 0;
}

int cuMemHostGetDevicePointer_v2(Address* on_device, void* start, unsigned /*flags*/) {
  *on_device = reinterpret_cast<Address>(start);
  // Registered memory then has a copy that is never brought up to date.
  if (is_broken("host-register") && is_pageable(*on_device)) *on_device = allocate(4 << 20);
  return 0;
}

int cuMemGetAllocationGranularity(std::size_t* bytes, const void* /*properties*/, int /*option*/) {
  *bytes = kPageBytes;
  return 0;
}

int cuMemAddressReserve(Address* start, std::size_t bytes, std::size_t, Address, std::uint64_t) {
  if (is_broken("reservations") || is_broken("full")) return sil::cuda::kOutOfMemory;
  set_usable(*start = allocate(bytes), 0);
  return 0;
}

int cuMemAddressFree(Address start, std::size_t /*bytes*/) { return cuMemFree_v2(start); }

int cuMemMap(Address start, std::size_t bytes, std::size_t, std::uint64_t, std::uint64_t) {
  set_usable(start, bytes);
  return 0;
}
}
