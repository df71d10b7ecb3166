#include "common/os/far_addresses.h"

#include <sys/auxv.h>

#include <cstdint>
#include <map>
#include <mutex>

#include "common/os/large_arrays.h"
#include "common/os/mapping.h"

namespace sil::os {
namespace {

class Claims {
 public:
  std::uintptr_t add(std::size_t bytes) {
    if (bytes > end_ - first_) throw OutOfMemory();
    // Linux maps nothing within 1 MiB below a stack that grows, so ranges keep their distance.
    const std::size_t length = round_up(bytes, kHugePage) + kHugePage;
    const std::scoped_lock lock(mutex_);
    // There is nearly always room after the last range, which spares a search.
    std::uintptr_t start = ends_.empty() ? first_ : ends_.rbegin()->second;
    if (start + length > end_) start = first_gap_of(length);
    ends_[start] = start + length;
    return start;
  }

  void remove(std::uintptr_t start) {
    const std::scoped_lock lock(mutex_);
    ends_.erase(start);
  }

 private:
  [[nodiscard]] std::uintptr_t first_gap_of(std::size_t length) const {
    std::uintptr_t start = first_;
    for (const auto& [taken, end] : ends_) {
      if (taken - start >= length) return start;
      start = end;
    }
    throw OutOfMemory();
  }

  // AT_RANDOM points into the first stack, at the top. Programs and their heaps start at two thirds
  // of that, and mmap works down from the top, or with an unlimited stack from a third at most.
  const std::uintptr_t first_ = round_up(::getauxval(AT_RANDOM) / 8 * 3, kHugePage);
  const std::uintptr_t end_ = ::getauxval(AT_RANDOM) / 8 * 5;
  std::mutex mutex_;
  // By the start of each range.
  std::map<std::uintptr_t, std::uintptr_t> ends_;
};

Claims& claims() {
  // Never destroyed, since static objects may hold ranges.
  static Claims& only = *new Claims;
  return only;
}

}  // namespace

std::byte* claim_far_addresses(std::size_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): nothing is mapped there yet.
  return reinterpret_cast<std::byte*>(claims().add(bytes));
}

void release_far_addresses(std::byte* start) {
  claims().remove(reinterpret_cast<std::uintptr_t>(start));
}

}  // namespace sil::os
