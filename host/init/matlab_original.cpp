#include "host/init/matlab_original.h"

#include <algorithm>
#include <regex>
#include <sstream>

namespace sil::init {
namespace {

// Regular expressions recurse on long lines.
constexpr std::size_t kLongestStatement = 1024;

// Without comments, and with continued lines joined.
std::vector<std::string> statements_in(std::string_view text) {
  std::vector<std::string> statements;
  std::istringstream lines{std::string(text)};
  bool is_continued = false;
  for (std::string line; std::getline(lines, line);) {
    line.resize(std::min(line.size(), line.find('%')));
    const std::size_t dots = line.find("...");
    (is_continued ? statements.back() : statements.emplace_back()) += line.substr(0, dots);
    is_continued = dots != std::string::npos;
  }
  std::erase_if(statements, [](const auto& each) { return each.size() > kLongestStatement; });
  return statements;
}

std::vector<std::string> items_in(const std::string& list) {
  static const std::regex kItem(R"([\w~:]+)");
  return {std::sregex_token_iterator(list.begin(), list.end(), kItem), {}};
}

// Empty unless each length is a number, `Inf` or `:`.
GeneratedShape shape_in(const std::string& list, bool varies) {
  static const std::regex kLength(R"([1-9]\d{0,8})");
  GeneratedShape shape;
  if (list.find_first_of("*/+-^.(") != std::string::npos) return shape;
  for (const std::string& item : items_in(list)) {
    const bool is_number = std::regex_match(item, kLength);
    if (!is_number && item != ":" && item != "Inf" && item != "inf") return {};
    shape.push_back(is_number ? GeneratedAxis{std::stoll(item), varies} : GeneratedAxis{});
  }
  return shape;
}

void read_shape(const std::string& statement, MatlabOriginal& original) {
  static const std::regex kAsserted(R"(assert.*size\(\s*(\w+)\s*\)\s*(<=|==|,)\s*\[([^\]]*)\])");
  static const std::regex kValidated(R"(^\s*(\w+)\s+\(([^)]*,[^)]*)\)[\w\s]*(\{.*)?$)");
  static const std::regex kVarying(
      R"(coder\.varsize\s*\(\s*['"](\w+)['"]\s*,\s*\[([^\]]*)\](?:\s*,\s*\[([^\]]*)\])?)");
  static const std::regex kAllocated(
      R"(^\s*(\w+)\s*=\s*(?:coder\.nullcopy\()?(?:zeros|ones)\(\[?(\d+(?:[, ]+\d+)+)\]?\s*(\)|,\s*['"]))");
  std::smatch found;
  if (std::regex_search(statement, found, kAsserted)) {
    original.shapes[found[1]] = shape_in(found[3], found[2] == "<=");
  } else if (std::regex_search(statement, found, kVarying)) {
    GeneratedShape& shape = original.shapes[found[1]] = shape_in(found[2], true);
    const std::vector<std::string> flags = items_in(found[3]);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      shape[axis].varies = axis < flags.size() ? flags[axis] != "0" && flags[axis] != "false"
                                               : shape[axis].length != 1;
    }
  } else if (std::regex_search(statement, found, kValidated) ||
             std::regex_search(statement, found, kAllocated)) {
    original.shapes.emplace(found[1], shape_in(found[2], false));
  }
}

}  // namespace

MatlabOriginal matlab_original_in(std::string_view text) {
  static const std::regex kHead(R"(^\s*function\b(?:([^=(]*)=)?\s*\w+\s*(?:\(([^)]*)\))?)");
  MatlabOriginal original;
  bool has_head = false;
  for (const std::string& statement : statements_in(text)) {
    std::smatch head;
    if (!std::regex_search(statement, head, kHead)) {
      read_shape(statement, original);
      continue;
    }
    if (has_head) break;
    has_head = true;
    original.outputs = items_in(head[1]);
    original.inputs = items_in(head[2]);
  }
  return original;
}

}  // namespace sil::init
