#include "host/runner/excerpts.h"

#include <cctype>
#include <fstream>

namespace sil::runner {
namespace {
namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

constexpr std::size_t kMostExcerpts = 4;
constexpr std::size_t kContext = 3;
constexpr std::size_t kLongestDefinition = 40;
constexpr std::size_t kLongestLine = 200;
constexpr std::uintmax_t kLargestFile = 16 << 20;

Lines lines_of(const fs::path& file) {
  std::error_code unreadable;
  Lines lines;
  if (fs::file_size(file, unreadable) > kLargestFile) return lines;
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    if (line.find('\0') != std::string::npos) return {};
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

// "ns::reduce<float, 256>" is defined as "reduce".
std::string bare_name_of(const std::string& function) {
  const std::string name = function.substr(0, function.find('<'));
  return name.substr(name.find_last_of(':') + 1);
}

// The name is followed by parameters and then a body, unlike in a call or a declaration.
bool defines(const Lines& lines, std::size_t index, const std::string& name) {
  const std::string& line = lines[index];
  const std::size_t at = line.find(name + "(");
  if (at == std::string::npos || line.find("//") < at) return false;
  if (at > 0 &&
      (std::isalnum(static_cast<unsigned char>(line[at - 1])) != 0 || line[at - 1] == '_'))
    return false;
  for (std::size_t i = index; i < lines.size(); ++i) {
    const std::size_t mark = lines[i].find_first_of("{;", i == index ? at : 0);
    if (mark != std::string::npos) return lines[i][mark] == '{';
  }
  return false;
}

std::size_t end_of_definition(const Lines& lines, std::size_t first) {
  std::ptrdiff_t depth = 0;
  std::size_t end = first;
  for (bool has_begun = false;
       end < std::min(lines.size(), first + kLongestDefinition) && (!has_begun || depth > 0);
       ++end) {
    const std::ptrdiff_t opened = std::count(lines[end].begin(), lines[end].end(), '{');
    has_begun = has_begun || opened > 0;
    depth += opened - std::count(lines[end].begin(), lines[end].end(), '}');
  }
  return end;
}

std::vector<Excerpt> definition_of(const suite::Test& test) {
  const std::string name = bare_name_of(test.function);
  for (const fs::path& source : test.sources) {
    const Lines lines = lines_of(source);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (defines(lines, i, name))
        return {excerpt_of(fs::proximate(source).string(), lines, i, end_of_definition(lines, i))};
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
      const Lines lines = lines_of(place.file);
      if (place.line == 0 || place.line > lines.size()) continue;
      const std::size_t index = place.line - 1;
      excerpts.push_back(
          excerpt_of(place.file, lines, index - std::min(index, kContext), index + kContext + 1));
    }
  }
  return excerpts.empty() ? definition_of(test) : excerpts;
}

}  // namespace sil::runner
