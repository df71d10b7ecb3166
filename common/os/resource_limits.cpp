#include "common/os/resource_limits.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "common/base/parallel.h"
#include "common/os/control_group.h"

namespace sil::os {
namespace {

// About what a compiler takes.
constexpr std::size_t kBytesPerJob = std::size_t{512} << 20;

// Each of malloc's heaps maps 64 MiB, so together they get a thirty-second of the limit.
constexpr std::size_t kAddressesPerHeap = std::size_t{2} << 30;
constexpr std::size_t kHeapsPerCore = 8;

std::optional<Limit> read_limit(int resource, const char* name) {
  rlimit limit{};
  if (::getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return Limit{limit.rlim_cur, name};
}

void shrink_thread_stacks(std::size_t most_bytes) {
  pthread_attr_t attributes;
  if (::pthread_getattr_default_np(&attributes) != 0) return;
  std::size_t bytes = 0;
  ::pthread_attr_getstacksize(&attributes, &bytes);
  ::pthread_attr_setstacksize(&attributes, std::min(bytes, most_bytes));
  ::pthread_setattr_default_np(&attributes);
  ::pthread_attr_destroy(&attributes);
}

}  // namespace

std::string Limit::text() const {
  const bool is_small = bytes < std::size_t{10} << 20;
  return name + " (" + std::to_string(bytes >> (is_small ? 10 : 20)) +
         (is_small ? " KiB)" : " MiB)");
}

const std::optional<Limit>& address_limit() {
  static const std::optional<Limit> limit = read_limit(RLIMIT_AS, "`ulimit -v`");
  return limit;
}

const std::optional<Limit>& data_limit() {
  static const std::optional<Limit> limit = read_limit(RLIMIT_DATA, "`ulimit -d`");
  return limit;
}

const std::optional<Limit>& file_limit() {
  static const std::optional<Limit> limit = read_limit(RLIMIT_FSIZE, "`ulimit -f`");
  return limit;
}

const std::optional<Limit>& group_limit() {
  static const std::optional<Limit> limit = [] {
    const std::optional<Limit> lowest = read_group_memory_limit();
    return lowest && lowest->bytes < physical_memory() ? lowest : std::nullopt;
  }();
  return limit;
}

std::size_t physical_memory() {
  static const std::size_t bytes = ::sysconf(_SC_PAGESIZE) * ::sysconf(_SC_PHYS_PAGES);
  return bytes;
}

std::size_t memory_size() { return group_limit() ? group_limit()->bytes : physical_memory(); }

std::size_t usable_memory() {
  std::size_t bytes = memory_size();
  for (const auto* limit : {&address_limit(), &data_limit()}) {
    if (*limit) bytes = std::min(bytes, (*limit)->bytes);
  }
  return bytes;
}

unsigned jobs_at_once() {
  if (!group_limit()) return core_count();
  return std::clamp<std::size_t>(group_limit()->bytes / kBytesPerJob, 1, core_count());
}

const std::string& under_limits() {
  static const std::string text = [] {
    std::string all;
    for (const auto* limit : {&address_limit(), &data_limit(), &file_limit(), &group_limit()}) {
      if (*limit) all += (all.empty() ? " under " : " and ") + (*limit)->text();
    }
    return all;
  }();
  return text;
}

const char* OutOfMemory::what() const noexcept {
  static const std::string text = "memory ran out" + under_limits();
  return text.c_str();
}

void adapt_to_limits(std::size_t stack_bytes) {
  std::signal(SIGXFSZ, SIG_IGN);
  // Its text is made now, while there is memory for it.
  static_cast<void>(OutOfMemory().what());
  std::set_new_handler([] { throw OutOfMemory(); });
  if (are_mappings_limited()) shrink_thread_stacks(stack_bytes);
  if (const auto& limit = address_limit()) {
    const std::size_t heaps =
        std::clamp<std::size_t>(limit->bytes / kAddressesPerHeap, 1, kHeapsPerCore * core_count());
    ::mallopt(M_ARENA_MAX, static_cast<int>(heaps));
  }
}

}  // namespace sil::os
