#include "proto/data/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace sil {

unsigned core_count() {
  static const unsigned count = [] {
    cpu_set_t cores;
    return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  }();
  return count;
}

void parallel_for(std::size_t count, std::size_t piece,
                  const std::function<void(std::size_t, std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_pieces = [&] {
    for (std::size_t begin = 0; (begin = next.fetch_add(piece)) < count;) {
      work(begin, std::min(begin + piece, count));
    }
  };
  // A thread is worth starting for four pieces or more.
  const std::size_t threads = std::min<std::size_t>(core_count(), count / piece / 4);
  std::vector<std::jthread> helpers;
  for (std::size_t i = 1; i < threads; ++i) helpers.emplace_back(take_pieces);
  take_pieces();
}

}  // namespace sil
