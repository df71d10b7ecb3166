#include "target-agent/build/toolchain.h"

#include <sstream>

namespace sil::build {

// gcc and nvcc both indent what they quote.
std::string without_quoted_source(const std::string& output) {
  std::istringstream lines(output);
  std::string own;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t bar = line.find_first_not_of("0123456789 ");
    const bool is_numbered = bar != std::string::npos && line[bar] == '|';
    if (!line.starts_with("  ") && !is_numbered) own += line + '\n';
  }
  return own;
}

}  // namespace sil::build
