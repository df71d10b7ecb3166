#include "common/os/make_rule.h"

namespace sil::os {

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

}  // namespace sil::os
