#pragma once

#include <filesystem>
#include <string>

namespace sil::board {

// The agent, its workers and their headers, as this installation has them for one kind of machine.
class AgentBundle {
 public:
  // `machine` is as `uname -m` says it. Throws target::TargetLost, which says how to build one.
  explicit AgentBundle(const std::string& machine);

  // Of the sorted lines that `sha256sum` prints for the files, each named from ./ on.
  [[nodiscard]] std::string digest() const;

  // As tar and gzip make it.
  [[nodiscard]] std::string archive() const;

 private:
  std::filesystem::path root_;
};

}  // namespace sil::board
