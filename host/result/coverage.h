#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace sil {

// How often each line and branch of device code ran.
struct Coverage {
  struct Line {
    std::uint64_t count = 0;
    std::vector<std::uint64_t> branches;
  };

  void add(const std::string& file, unsigned number, const Line& more) {
    Line& line = files[file][number];
    line.count += more.count;
    if (line.branches.size() < more.branches.size()) line.branches.resize(more.branches.size());
    for (std::size_t i = 0; i < more.branches.size(); ++i) line.branches[i] += more.branches[i];
  }

  void add(const Coverage& more) {
    omits_generated_code |= more.omits_generated_code;
    for (const auto& [file, lines] : more.files) {
      for (const auto& [number, line] : lines) add(file, number, line);
    }
  }

  // By absolute path, then by line number.
  std::map<std::string, std::map<unsigned, Line>> files;
  bool omits_generated_code = false;
};

}  // namespace sil
