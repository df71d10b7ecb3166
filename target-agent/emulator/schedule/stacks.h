#pragma once

#include <cstddef>
#include <vector>

#include "common/os/mapping.h"

namespace sil::emulator {

// Stacks of kStackBytes for device threads, each known by its top. Only the pages that are touched
// cost memory, or count against `ulimit -v`.
class StackPool {
 public:
  // Throws std::bad_alloc.
  std::byte* take() {
    if (free_.empty()) grow();
    std::byte* top = free_.back();
    free_.pop_back();
    return top;
  }
  void give_back(std::byte* top) { free_.push_back(top); }

  // Takes back the stacks of threads that will never go on.
  void reclaim_all() { free_ = tops_; }

 private:
  void grow();

  std::vector<os::Mapping> mappings_;
  std::vector<std::byte*> tops_;
  std::vector<std::byte*> free_;
};

}  // namespace sil::emulator
