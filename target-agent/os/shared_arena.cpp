#include "target-agent/os/shared_arena.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <new>

namespace sil::os {
namespace {

constexpr std::size_t kAlignment = 256;
constexpr std::size_t kCapacityStep = std::size_t{64} << 20;

std::size_t footprint(std::size_t bytes) {
  return round_up(std::max<std::size_t>(bytes, 1), kAlignment);
}

}  // namespace

SharedArena::SharedArena(std::size_t capacity) {
  capacity = round_up(capacity, kCapacityStep);
  file_ = make_memory_file("silpil-tensors", capacity);
  mapping_ = Mapping::of_file(file_.get(), capacity);
  free_[0] = capacity;
}

SharedArena::Block SharedArena::allocate(std::size_t bytes) {
  if (bytes > capacity()) throw std::bad_alloc();
  const std::size_t length = footprint(bytes);
  const std::scoped_lock lock(mutex_);
  const auto fit = std::find_if(free_.begin(), free_.end(),
                                [&](const auto& range) { return range.second >= length; });
  if (fit == free_.end()) throw std::bad_alloc();
  auto range = free_.extract(fit);
  Block block;
  block.memory_ = {mapping_.data() + range.key(), Release{this, bytes}};
  range.key() += length;
  range.mapped() -= length;
  if (range.mapped() > 0) free_.insert(std::move(range));
  return block;
}

void SharedArena::release(std::byte* start, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  auto range = free_.emplace(start - mapping_.data(), footprint(bytes)).first;
  const auto join_next = [&](auto left) {
    const auto right = std::next(left);
    if (right == free_.end() || left->first + left->second != right->first) return;
    left->second += right->second;
    free_.erase(right);
  };
  join_next(range);
  if (range != free_.begin()) join_next(std::prev(range));
}

std::string SharedArena::path() const {
  return "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(file_.get());
}

Mapping map_shared_arena(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  struct stat status {};
  if (file.get() < 0 || ::fstat(file.get(), &status) != 0) {
    throw_errno("cannot open the shared memory " + path);
  }
  return Mapping::of_file(file.get(), status.st_size);
}

}  // namespace sil::os
