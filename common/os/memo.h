#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "common/os/dependencies.h"

namespace sil::os {

// Keeps results in a folder of the cache, each with what it depends on. A key is a digest of
// everything else that the result follows from. Several processes may share the folder.
class Memo {
 public:
  explicit Memo(std::filesystem::path folder) : folder_(std::move(folder)) {}

  struct Entry {
    std::string result;
    Dependencies dependencies;
  };

  // Nothing if it is missing or damaged, or if one of its files has changed.
  [[nodiscard]] std::optional<Entry> find(const std::string& key) const;

  // Replaces whatever had this key. Throws std::system_error.
  void keep(const std::string& key, const Entry& entry) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace sil::os
