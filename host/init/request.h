#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/init/draft.h"
#include "host/suite/test.h"

namespace sil::init {

// What `sil init` was asked for.
struct Request {
  // Source files, or folders of them.
  std::vector<std::filesystem::path> paths;
  // Where the suite will lie.
  std::filesystem::path folder;
  suite::Additions additions;

  // As the suite names it.
  [[nodiscard]] std::string relative(const std::filesystem::path& path) const;
  // Likewise, in TOML.
  [[nodiscard]] std::string list_of(const std::vector<std::filesystem::path>& files) const;
  // The keys that the additions give every test.
  [[nodiscard]] std::vector<DraftKey> shared_keys() const;
};

}  // namespace sil::init
