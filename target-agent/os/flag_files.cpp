#include "target-agent/os/flag_files.h"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <filesystem>

namespace sil::os {
namespace fs = std::filesystem;

std::vector<std::string> files_named_by(const std::vector<std::string>& flags) {
  std::vector<std::string> files;
  for (const std::string& flag : flags) {
    std::vector<std::string> words;
    boost::split(words, flag.substr(flag.starts_with("-L") ? 2 : 0), boost::is_any_of("=,@"));
    for (const std::string& word : words) {
      std::error_code not_a_path;
      if (fs::is_regular_file(word, not_a_path)) files.push_back(word);
      for (const auto& entry : fs::directory_iterator(word, not_a_path)) {
        if (entry.path().extension() == ".a") files.push_back(entry.path());
      }
    }
  }
  return files;
}

}  // namespace sil::os
