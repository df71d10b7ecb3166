#include "target-agent/store/cache_limit.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <vector>

#include "common/base/digest.h"
#include "common/os/system.h"

namespace sil::store {
namespace fs = std::filesystem;
namespace {

// From a client's asking for a blob to its use.
constexpr auto kGrace = std::chrono::seconds(3);

struct Entry {
  fs::file_time_type used;
  std::uint64_t bytes;
  fs::path path;
};

}  // namespace

bool mark_used(const fs::path& file) {
  std::error_code unknown;
  return ::utimensat(AT_FDCWD, file.c_str(), nullptr, 0) == 0 || fs::exists(file, unknown);
}

bool trim_cache(const fs::path& cache, std::uint64_t limit) {
  std::vector<Entry> entries;
  std::uint64_t total = 0;
  std::error_code gone;
  for (const char* folder : {"blobs", "builds", "generated"}) {
    for (const fs::path& path : os::entries_of(cache / folder)) {
      const std::string name = path.filename();
      if (!is_digest(name.substr(0, name.find('.')))) continue;
      const Entry entry{fs::last_write_time(path, gone), fs::file_size(path, gone), path};
      if (gone) continue;
      total += entry.bytes;
      entries.push_back(entry);
    }
  }
  std::sort(entries.begin(), entries.end(),
            [](const Entry& left, const Entry& right) { return left.used < right.used; });
  const auto now = fs::file_time_type::clock::now();
  for (const Entry& entry : entries) {
    if (total <= limit) break;
    if (std::chrono::abs(now - entry.used) < kGrace) continue;
    fs::remove(entry.path, gone);
    total -= entry.bytes;
  }
  return total <= limit;
}

}  // namespace sil::store
