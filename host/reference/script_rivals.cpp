#include "host/reference/script_rivals.h"

#include <boost/algorithm/string/split.hpp>

#include "common/os/files.h"
#include "common/os/folder_names.h"
#include "host/suite/words.h"

namespace sil::reference {
namespace fs = std::filesystem;

ScriptRivals::ScriptRivals(const std::vector<fs::path>& used) {
  for (const fs::path& file : used) {
    if (!os::is_script(file)) continue;
    std::vector<std::string> words;
    boost::split(words, os::read_file(file), [](char c) { return !suite::is_word_character(c); });
    words_.insert(words.begin(), words.end());
    // Its name may have been put together from parts.
    words_.insert(file.stem());
  }
}

std::set<std::string> ScriptRivals::matching(const fs::path& pattern) const {
  std::set<std::string> rivals;
  for (const fs::path& entry : os::names_matching(pattern)) {
    const std::string name = entry;
    if (os::is_script(entry) || pattern.extension() == ".py") {
      if (words_.contains(entry.stem().string())) rivals.insert(name);
    } else if (name == "private" || name.starts_with('@') || name.starts_with('+') ||
               words_.contains("genpath")) {
      for (const std::string& inner : matching(pattern.parent_path() / entry / "*.m"))
        rivals.insert(entry / inner);
    }
  }
  return rivals;
}

}  // namespace sil::reference
