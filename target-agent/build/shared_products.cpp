#include "target-agent/build/shared_products.h"

#include "target-agent/os/files.h"
#include "target-agent/os/resource_limits.h"

namespace sil::build {
namespace fs = std::filesystem;

// What only saves time must not take the room that a build needs.
constexpr std::uint64_t kLeastRoom = std::uint64_t{512} << 20;

bool SharedProducts::provide(const std::string& key, const fs::path& file,
                             const std::function<void()>& make) {
  const auto link_if_cached = [&] {
    const std::optional<Product> known = cache_.find(key);
    std::error_code failed;
    if (known) fs::create_hard_link(blobs_.find(known->digest), file, failed);
    return known && !failed;
  };
  if (os::usable_memory() < 2 * kLeastRoom) return false;
  if (link_if_cached()) return true;
  if (os::file_limit() && os::file_limit()->bytes < kLeastRoom) return false;
  if (std::min<std::uint64_t>(cache_bytes_, fs::space(file.parent_path()).available) < kLeastRoom)
    return false;
  const std::scoped_lock lock(making_);
  if (link_if_cached()) return true;
  if (!fs::exists(folder_ / key)) {
    os::write_file(folder_ / key, "wanted\n");
    return false;
  }
  const auto started = fs::file_time_type::clock::now();
  make();
  std::set<std::string> read;
  for (const std::string& name : prerequisites_of(os::read_file(file.string() + ".d"))) {
    if (fs::path(name).parent_path() != file.parent_path()) read.insert(name);
  }
  if (const auto stamps = stamps_if_unchanged(read, started))
    cache_.record(key, {blobs_.put(os::read_file(file)), {}}, *stamps);
  return true;
}

}  // namespace sil::build
