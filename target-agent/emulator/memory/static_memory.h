#pragma once

#include <map>
#include <string>

#include "target-agent/emulator/memory/region.h"

namespace sil::emulator {

// The memory of loaded files, where __device__, __constant__ and __managed__ variables lie. It
// learns them from a file's symbol table when device code first touches the file's data.
class StaticMemory {
 public:
  // Null outside loaded files, and in the padding after a variable.
  Region* region_at(const void* address);
  // The known region in which, or in whose padding, `address` lies; or null.
  [[nodiscard]] const Region* preceding(const void* address) const;

 private:
  struct Stretch {
    Region region;
    // Of the padding after the region.
    const std::byte* end;
  };

  void learn_segment_at(const void* address);
  void add_unchecked(std::byte* start, std::byte* end);

  // By start. They cover whole segments.
  std::map<const void*, Stretch> stretches_;
};

}  // namespace sil::emulator
