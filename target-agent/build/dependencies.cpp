#include "target-agent/build/dependencies.h"

#include <fmt/core.h>
#include <sys/stat.h>

namespace sil::build {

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

std::string stamp_of(const std::filesystem::path& file) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0) return {};
  return fmt::format("{}@{}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

}  // namespace sil::build
