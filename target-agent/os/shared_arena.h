#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "target-agent/os/descriptor.h"
#include "target-agent/os/mapping.h"

namespace sil::os {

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
      return data() - memory_.get_deleter().arena->mapping_.data();
    }

   private:
    friend SharedArena;
    std::unique_ptr<std::byte, Release> memory_;
  };

  // Pages cost memory only once they are touched.
  explicit SharedArena(std::size_t capacity);

  // Contents are arbitrary. Throws std::bad_alloc past the capacity.
  Block allocate(std::size_t bytes);

  [[nodiscard]] std::size_t capacity() const { return mapping_.size(); }

  // All of it, which blocks' offsets count from.
  [[nodiscard]] std::span<std::byte> bytes() const { return {mapping_.data(), mapping_.size()}; }

  // For map_shared_arena, in any process that may inspect this one.
  [[nodiscard]] std::string path() const;

 private:
  void release(std::byte* start, std::size_t bytes);

  Descriptor file_;
  Mapping mapping_;
  std::mutex mutex_;
  std::map<std::size_t, std::size_t> free_;  // Offset to length; no two are adjacent.
};

Mapping map_shared_arena(const std::string& path);

}  // namespace sil::os
