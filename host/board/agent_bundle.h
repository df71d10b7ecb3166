#pragma once

#include <filesystem>
#include <string>

namespace sil::board {

// The agent, its workers and their headers, as this installation has them for one kind of machine.
class AgentBundle {
 public:
  // `machine` is as `uname -m` says it. Throws target::TargetLost, which says how to build one.
  explicit AgentBundle(const std::string& machine);

  // The release and a digest of the files: "0.1.0-3f9a1c0b2d4e".
  [[nodiscard]] std::string version() const;

  // As tar and gzip make it.
  [[nodiscard]] std::string archive() const;

 private:
  std::filesystem::path root_;
};

}  // namespace sil::board
