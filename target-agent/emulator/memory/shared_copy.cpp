#include "target-agent/emulator/memory/shared_copy.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace sil::emulator {

SharedCopy::SharedCopy(Allocation& allocation)
    : allocation_(&allocation), original_(allocation.guards->pages()) {
  const std::size_t words = Footprint::words_for(allocation.region);
  const std::size_t bytes = original_.size() + words * sizeof(Footprint::Word);
  void* start = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  copy_ = {static_cast<std::byte*>(start), [bytes](void* mapped) { ::munmap(mapped, bytes); }};
  words_ = {reinterpret_cast<Footprint::Word*>(copy_.get() + original_.size()), words};
  std::ranges::copy(original_, copy_.get());
  if (allocation.space != Space::kDevice)
    before_.assign(copy_.get(), copy_.get() + original_.size());
}

bool SharedCopy::put_in_place() const {
  return ::mremap(copy_.get(), original_.size(), original_.size(), MREMAP_MAYMOVE | MREMAP_FIXED,
                  original_.data()) != MAP_FAILED;
}

void SharedCopy::accept() const {
  const std::byte* after = copy_.get();
  if (before_.empty()) std::copy_n(after, original_.size(), original_.data());
  for (std::size_t i = 0; i < before_.size(); ++i) {
    if (after[i] != before_[i]) original_[i] = after[i];
  }
  footprint().mark_written(allocation_->region.unset);
}

}  // namespace sil::emulator
