#pragma once

#include <string>

namespace sil {

// A glob that matches only `name`, and can't be taken for an option.
inline std::string literal_glob(const std::string& name) {
  std::string glob;
  for (const char c : name) {
    if (c == '*' || c == '?' || c == '[' || c == '\\' || (c == '-' && glob.empty())) glob += '\\';
    glob += c;
  }
  return glob;
}

}  // namespace sil
