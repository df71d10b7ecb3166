#include "target-agent/build/build_cache.h"

#include <fmt/core.h>

#include <fstream>

#include "proto/data/digest.h"
#include "target-agent/build/dependencies.h"
#include "target-agent/os/files.h"
#include "target-agent/store/cache_limit.h"

// A record is the digest, then "STAMP PATH" for each file, then "end", a line each.
namespace sil::build {

std::optional<std::string> BuildCache::find(const std::string& key) const {
  std::ifstream record(folder_ / key);
  std::string digest;
  if (!std::getline(record, digest) || !is_digest(digest)) return {};
  for (std::string line; std::getline(record, line);) {
    if (line == "end") {
      if (!blobs_.read(digest)) break;
      store::mark_used(folder_ / key);
      return digest;
    }
    const std::size_t space = line.find(' ');
    if (space == 0 || line.substr(0, space) != stamp_of(line.substr(space + 1))) break;
  }
  return {};
}

void BuildCache::record(const std::string& key, const std::string& digest,
                        const std::set<std::string>& files_read) const {
  std::string text = digest + "\n";
  for (const std::string& file : files_read) text += fmt::format("{} {}\n", stamp_of(file), file);
  os::write_file(folder_ / key, text + "end\n");
}

}  // namespace sil::build
