#include "target-agent/build/shared_products.h"

#include "common/os/files.h"
#include "common/os/resource_limits.h"

namespace sil::build {
namespace fs = std::filesystem;

// What only saves time must not take the room that a build needs.
constexpr std::uint64_t kLeastRoom = std::uint64_t{512} << 20;

bool SharedProducts::provide(const std::string& key, const fs::path& file,
                             const std::function<os::Dependencies()>& make) {
  const auto link_if_cached = [&] {
    const std::optional<v1::BuildResponse> known = cache_.find(key);
    std::error_code failed;
    if (known)
      fs::create_hard_link(blobs_.find(BuildName::parse(known->build()).digest), file, failed);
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
  os::Dependencies read = make();
  v1::BuildResponse made;
  made.set_build(BuildName{v1::BuildRequest::ENTRIES, blobs_.put(os::read_file(file))}.text());
  cache_.keep(key, made, std::move(read));
  return true;
}

}  // namespace sil::build
