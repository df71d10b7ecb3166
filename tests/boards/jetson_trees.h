#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace sil::testing {

// The files that a Jetson describes itself in. They follow NVIDIA's documentation and what users
// have posted; none was copied from a board.
struct JetsonTree {
  std::string name;
  std::map<std::string, std::string> files;
  // What results must say of it, as JSON.
  std::string conditions;

  void write_to(const std::filesystem::path& root) const;
};

// Nano, Xavier, Orin and Thor.
const std::vector<JetsonTree>& jetson_trees();

}  // namespace sil::testing
