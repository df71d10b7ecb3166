#include "host/explain/excerpts.h"

#include <sstream>

#include "common/os/files.h"
#include "host/code/kind.h"

namespace sil::explain {
namespace {
namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

constexpr std::size_t kMostExcerpts = 4;
constexpr std::size_t kContext = 3;
constexpr std::size_t kLongestDefinition = 40;
constexpr std::size_t kLongestLine = 200;
constexpr std::uintmax_t kLargestFile = 16 << 20;

// Empty unless it is text that can be read.
std::string text_of(const fs::path& file) {
  try {
    const std::string text = fs::file_size(file) > kLargestFile ? "" : os::read_file(file);
    return text.find('\0') == std::string::npos ? text : "";
  } catch (const std::system_error&) {
    return "";
  }
}

Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) {
    if (line.ends_with('\r')) line.pop_back();
    lines.push_back(line.substr(0, kLongestLine));
  }
  return lines;
}

Excerpt excerpt_of(const std::string& file, const Lines& lines, std::size_t first,
                   std::size_t end) {
  return {file,
          static_cast<unsigned>(first + 1),
          {lines.begin() + first, lines.begin() + std::min(end, lines.size())}};
}

std::vector<Excerpt> definition_of(const suite::Test& test) {
  for (const fs::path& file : test.sources) {
    const std::string text = text_of(file);
    if (const auto range = code::kind_of(test).definition_in(test, file, text)) {
      return {excerpt_of(fs::proximate(file).string(), lines_of(text), range->first,
                         std::min(range->end, range->first + kLongestDefinition))};
    }
  }
  return {};
}

}  // namespace

std::vector<Excerpt> excerpts_for(const suite::Test& test, const std::vector<Finding>& findings) {
  std::vector<Excerpt> excerpts;
  for (const Finding& finding : findings) {
    for (const SourceLine& place : finding.lines) {
      const auto shows = [&](const Excerpt& known) {
        return known.file == place.file && place.line - known.first_line < known.lines.size();
      };
      if (excerpts.size() == kMostExcerpts || std::any_of(excerpts.begin(), excerpts.end(), shows))
        continue;
      const Lines lines = lines_of(text_of(place.file));
      if (place.line == 0 || place.line > lines.size()) continue;
      const std::size_t index = place.line - 1;
      excerpts.push_back(
          excerpt_of(place.file, lines, index - std::min(index, kContext), index + kContext + 1));
    }
  }
  return excerpts.empty() ? definition_of(test) : excerpts;
}

}  // namespace sil::explain
