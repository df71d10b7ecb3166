#pragma once

#include <cstddef>
#include <functional>

namespace sil {

// The cores that this process may use. `ulimit -v` and `-d` may leave room for fewer.
unsigned core_count();

// Calls `work(begin, end)` for each piece of [0, count), on all cores. Pieces start at multiples of
// `piece`, whatever the number of cores. `work` must not throw.
void parallel_for(std::size_t count, std::size_t piece,
                  const std::function<void(std::size_t begin, std::size_t end)>& work);

}  // namespace sil
