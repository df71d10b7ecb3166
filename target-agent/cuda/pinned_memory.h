#pragma once

#include <cstddef>
#include <map>
#include <span>

#include "target-agent/cuda/driver.h"

namespace sil::cuda {

// Registers the shared memory with the driver, a granule at a time as it is first used, and keeps
// it so. Copies are then several times faster, and kernels can reach it.
class PinnedMemory {
 public:
  // A copy must not cross from one granule into the next.
  struct Piece {
    std::size_t bytes;
    // 0 where the device can't register memory.
    Address on_device;
  };

  // Lets go of any other memory.
  void use(std::span<std::byte> memory);

  // The start of `range`, up to the end of its granule.
  Piece first_piece(std::span<const std::byte> range);
  // Its length alone, which registers nothing.
  [[nodiscard]] std::size_t bytes_in_granule(std::span<const std::byte> range) const;
  // Whether kernels can reach all of it already.
  [[nodiscard]] bool has_mapped(std::span<const std::byte> range) const;

 private:
  std::span<std::byte> memory_;
  std::map<std::size_t, Address> granules_;
};

}  // namespace sil::cuda
