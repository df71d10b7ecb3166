#include "target-agent/build/build_cache.h"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include "proto/data/digest.h"
#include "target-agent/os/files.h"
#include "target-agent/store/cache_limit.h"

// A record is the digest, then pairs of "KERNEL SPILLED_BYTES" on one line, then "STAMP PATH" for
// each file, then "end", a line each.
namespace sil::build {

std::optional<Product> BuildCache::find(const std::string& key) const {
  std::ifstream record(folder_ / key);
  Product product;
  std::string spills;
  if (!std::getline(record, product.digest) || !is_digest(product.digest)) return {};
  std::getline(record, spills);
  std::istringstream pairs(spills);
  for (std::string kernel; pairs >> kernel;) {
    if (!(pairs >> product.spills[kernel])) return {};
  }
  for (std::string line; std::getline(record, line);) {
    if (line == "end") {
      if (!blobs_.read(product.digest)) break;
      store::mark_used(folder_ / key);
      return product;
    }
    const std::size_t space = line.find(' ');
    if (space == 0 || line.substr(0, space) != stamp_of(line.substr(space + 1))) break;
  }
  return {};
}

void BuildCache::record(const std::string& key, const Product& product,
                        const Stamps& files_read) const {
  std::string text = product.digest + "\n";
  for (const auto& [kernel, bytes] : product.spills) text += fmt::format("{} {} ", kernel, bytes);
  text += "\n";
  for (const auto& [file, stamp] : files_read) text += fmt::format("{} {}\n", stamp, file);
  os::write_file(folder_ / key, text + "end\n");
}

}  // namespace sil::build
