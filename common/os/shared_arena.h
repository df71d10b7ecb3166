#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/os/descriptor.h"
#include "common/os/mapping.h"

namespace sil::os {

// A file of shared memory as one process sees it. Its bytes have fixed addresses. Under `ulimit -v`
// or `-d` they are mapped only as they are needed, a granule at a time. Not thread-safe.
class SharedPages {
 public:
  static constexpr std::size_t kGranule = std::size_t{4} << 20;

  explicit SharedPages(Descriptor file);

  // Makes a part usable, with the rest of its granules. Throws std::out_of_range and OutOfMemory.
  std::span<std::byte> reach(std::size_t offset, std::size_t bytes);

  // All of it, whether it has been reached or not.
  [[nodiscard]] std::span<std::byte> bytes() const { return {mapping_.data(), mapping_.size()}; }
  [[nodiscard]] int file() const { return file_.get(); }

 private:
  Descriptor file_;
  Mapping mapping_;
  // One for each granule. Empty if all were mapped at the start.
  std::vector<bool> is_mapped_;
};

// Memory that other processes of this user can map, handed out in blocks. The lowest free range is
// used first, so that pages which are already touched and registered with the GPU are used again.
// Thread-safe. It must outlive its blocks.
class SharedArena {
  struct Release {
    SharedArena* arena;
    std::size_t bytes;
    void operator()(std::byte* start) const noexcept { arena->release(start, bytes); }
  };

 public:
  class Block {
   public:
    Block() = default;
    [[nodiscard]] std::byte* data() const { return memory_.get(); }
    [[nodiscard]] std::size_t size() const { return memory_ ? memory_.get_deleter().bytes : 0; }
    [[nodiscard]] std::span<std::byte> bytes() const { return {data(), size()}; }
    [[nodiscard]] std::size_t offset() const {
      return data() - memory_.get_deleter().arena->bytes().data();
    }

   private:
    friend SharedArena;
    std::unique_ptr<std::byte, Release> memory_;
  };

  // Pages cost memory only once they are touched. The capacity is cut to arena_limit().
  explicit SharedArena(std::size_t capacity);

  // Contents are arbitrary. Throws std::bad_alloc past the capacity.
  Block allocate(std::size_t bytes);

  [[nodiscard]] std::size_t capacity() const { return bytes().size(); }

  // All of it, which blocks' offsets count from. Only blocks may be touched.
  [[nodiscard]] std::span<std::byte> bytes() const { return pages_.bytes(); }

  // For map_shared_arena, in any process that may inspect this one.
  [[nodiscard]] std::string path() const;

 private:
  void release(std::byte* start, std::size_t bytes);

  SharedPages pages_;
  std::mutex mutex_;
  std::map<std::size_t, std::size_t> free_;  // Offset to length; no two are adjacent.
};

// The limit that leaves an arena the least room, and that room. Absent if no `ulimit` bounds it.
struct ArenaLimit {
  std::size_t bytes;
  Limit cause;
};
std::optional<ArenaLimit> arena_limit();

SharedPages map_shared_arena(const std::string& path);

}  // namespace sil::os
