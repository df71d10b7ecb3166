#pragma once

#include <iterator>

namespace sil::emulator {

// In a map of things by their start: the only one that could hold `address`, or null.
template <class Map>
auto* last_starting_by(Map& by_start, const void* address) {
  const auto after = by_start.upper_bound(address);
  return after == by_start.begin() ? nullptr : &std::prev(after)->second;
}

}  // namespace sil::emulator
