#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "target-agent/emulator/memory/footprint.h"
#include "target-agent/emulator/memory/memory.h"

namespace sil::emulator {

// A copy of a guarded allocation that child processes work on together. The original stays as it
// was until their work is accepted.
class SharedCopy {
 public:
  // The allocation must outlive it. Throws std::bad_alloc.
  explicit SharedCopy(Allocation& allocation);

  // In a child: the allocation's addresses show the copy from now on. False if that fails.
  [[nodiscard]] bool put_in_place() const;
  // In the parent: the original takes what the children have written.
  void accept() const;

  [[nodiscard]] const Region& region() const { return allocation_->region; }
  [[nodiscard]] Footprint footprint() const { return Footprint(words_); }

 private:
  Allocation* allocation_;
  std::span<std::byte> original_;
  std::shared_ptr<std::byte> copy_;
  std::span<Footprint::Word> words_;
  // Only of memory in which other host threads may be writing meanwhile.
  std::vector<std::byte> before_;
};

}  // namespace sil::emulator
