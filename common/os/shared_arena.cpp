#include "common/os/shared_arena.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <stdexcept>

namespace sil::os {
namespace {

constexpr std::size_t kAlignment = 256;
constexpr std::size_t kCapacityStep = std::size_t{64} << 20;

std::size_t footprint(std::size_t bytes) {
  return round_up(std::max<std::size_t>(bytes, 1), kAlignment);
}

std::size_t size_of(const Descriptor& file) {
  struct stat status {};
  if (::fstat(file.get(), &status) != 0) throw_errno("cannot size shared memory");
  return status.st_size;
}

std::size_t capacity_for(std::size_t wanted) {
  const std::optional<ArenaLimit> limit = arena_limit();
  return std::min(round_up(wanted, kCapacityStep), limit ? limit->bytes : SIZE_MAX);
}

}  // namespace

SharedPages::SharedPages(Descriptor file)
    : file_(std::move(file)), mapping_(Mapping::reserve_for_huge_pages(size_of(file_))) {
  if (are_mappings_limited()) {
    is_mapped_.resize(round_up(mapping_.size(), kGranule) / kGranule);
  } else {
    mapping_.open_file(file_.get(), 0, mapping_.size());
  }
}

std::span<std::byte> SharedPages::reach(std::size_t offset, std::size_t bytes) {
  if (offset > mapping_.size() || bytes > mapping_.size() - offset)
    throw std::out_of_range("an array lies outside the shared memory");
  for (std::size_t start = offset / kGranule * kGranule;
       !is_mapped_.empty() && start < offset + bytes; start += kGranule) {
    if (is_mapped_[start / kGranule]) continue;
    mapping_.open_file(file_.get(), start, std::min(kGranule, mapping_.size() - start));
    is_mapped_[start / kGranule] = true;
  }
  return {mapping_.data() + offset, bytes};
}

std::optional<ArenaLimit> arena_limit() {
  std::optional<ArenaLimit> least;
  // The rest is for the program, its threads and its heap.
  if (const auto& limit = address_limit()) least = {limit->bytes / 4 * 3, *limit};
  if (const auto& limit = file_limit(); limit && (!least || limit->bytes < least->bytes))
    least = {limit->bytes, *limit};
  if (least) least->bytes -= least->bytes % page_size();
  return least;
}

SharedArena::SharedArena(std::size_t capacity)
    : pages_(make_memory_file("silpil-tensors", capacity_for(capacity))) {
  free_[0] = pages_.bytes().size();
}

SharedArena::Block SharedArena::allocate(std::size_t bytes) {
  if (bytes > capacity()) throw OutOfMemory();
  const std::size_t length = footprint(bytes);
  const std::scoped_lock lock(mutex_);
  const auto fit = std::find_if(free_.begin(), free_.end(),
                                [&](const auto& range) { return range.second >= length; });
  if (fit == free_.end()) throw OutOfMemory();
  std::byte* start = pages_.reach(fit->first, length).data();
  auto range = free_.extract(fit);
  Block block;
  block.memory_ = {start, Release{this, bytes}};
  range.key() += length;
  range.mapped() -= length;
  if (range.mapped() > 0) free_.insert(std::move(range));
  return block;
}

void SharedArena::release(std::byte* start, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  auto range = free_.emplace(start - pages_.bytes().data(), footprint(bytes)).first;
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
  return "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(pages_.file());
}

SharedPages map_shared_arena(const std::string& path) {
  Descriptor file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (file.get() < 0) throw_errno("cannot open the shared memory " + path);
  return SharedPages(std::move(file));
}

}  // namespace sil::os
