#include "target-agent/build/dependencies.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <sstream>

namespace sil::build {
namespace fs = std::filesystem;

std::vector<std::string> prerequisites_of(std::string_view rule) {
  std::vector<std::string> files;
  std::string word;
  bool in_targets = true;
  const auto end_word = [&] {
    if (!word.empty() && !in_targets) files.push_back(word);
    if (word.ends_with(':')) in_targets = false;
    word.clear();
  };
  for (std::size_t i = 0; i < rule.size(); ++i) {
    const char next = i + 1 < rule.size() ? rule[i + 1] : '\0';
    if ((rule[i] == '\\' && (next == ' ' || next == '#')) || (rule[i] == '$' && next == '$')) {
      word += rule[++i];
    } else if (rule[i] == '\\' && next == '\n') {
      end_word();
      ++i;
    } else if (rule[i] == ' ' || rule[i] == '\t' || rule[i] == '\n') {
      end_word();
      if (rule[i] == '\n') in_targets = true;
    } else {
      word += rule[i];
    }
  }
  end_word();
  return files;
}

std::vector<std::string> loaded_in(const std::string& map) {
  constexpr std::string_view kLoad = "LOAD ";
  std::vector<std::string> files;
  std::istringstream lines(map);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(kLoad) && line != "LOAD linker stubs")
      files.push_back(line.substr(kLoad.size()));
  }
  return files;
}

std::string stamp_of(const fs::path& file) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0) return {};
  return fmt::format("{}@{}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

std::optional<Stamps> stamps_if_unchanged(const std::set<std::string>& files,
                                          fs::file_time_type started) {
  // A file from the future was not edited: a board without a battery wakes up in the past.
  const auto future = fs::file_time_type::clock::now() + std::chrono::hours(1);
  Stamps stamps;
  for (const std::string& file : files) {
    stamps[file] = stamp_of(file);
    std::error_code missing;
    const fs::file_time_type changed = fs::last_write_time(file, missing);
    if (missing || (changed >= started && changed <= future)) return std::nullopt;
  }
  return stamps;
}

}  // namespace sil::build
