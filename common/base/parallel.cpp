#include "common/base/parallel.h"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>
#include <vector>

namespace sil {
namespace {

// A busy core has a dozen threads, each with a stack, and their data.
constexpr rlim_t kMappedBytesPerCore = rlim_t{256} << 20;

}  // namespace

unsigned core_count() {
  static const unsigned count = [] {
    cpu_set_t cores;
    rlim_t usable = ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
      if (rlimit limit{}; ::getrlimit(resource, &limit) == 0)
        usable = std::clamp<rlim_t>(limit.rlim_cur / kMappedBytesPerCore, 1, usable);
    }
    return static_cast<unsigned>(usable);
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
  for (std::size_t i = 1; i < threads; ++i) {
    try {
      helpers.emplace_back(take_pieces);
    } catch (const std::system_error&) {
      break;  // A limit allows no more threads, so those that there are do the work.
    }
  }
  take_pieces();
}

}  // namespace sil
