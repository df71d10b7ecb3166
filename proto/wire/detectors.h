#pragma once

#include <algorithm>
#include <cstddef>

// The memory of the CPU target's race detector, which the worker takes and the host plans for.
namespace sil::wire {

constexpr std::size_t kLeastRaceBytes = std::size_t{288} << 20;

// It takes only what a launch needs, up to this.
constexpr std::size_t most_race_bytes(std::size_t usable_memory) {
  return std::max(kLeastRaceBytes, usable_memory / 8);
}

}  // namespace sil::wire
