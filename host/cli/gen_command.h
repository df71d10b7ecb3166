#pragma once

#include <string>
#include <vector>

namespace sil::cli {

struct GenOptions {
  std::vector<std::string> sources;
  std::vector<std::string> arguments;
  std::string folder;
  std::string name;
  std::string architecture;
  std::string target = "gpu";
  bool explains = false;
  bool wants_static = false;
  bool wants_shared = false;
  bool wants_mex = false;
};

// Replaces no file but those that it once wrote. Throws InputError.
int gen_command(const GenOptions& options);

}  // namespace sil::cli
