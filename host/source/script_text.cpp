#include "host/source/script_text.h"

#include <algorithm>
#include <cctype>
#include <span>
#include <utility>
#include <vector>

namespace sil::source {
namespace {

using Respelling = std::pair<std::string_view, std::string_view>;

bool is_of_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// Splits a script into statements that each stand on one line.
class StatementReader {
 public:
  StatementReader(std::string_view text, bool is_python) : text_(text), is_python_(is_python) {}

  std::vector<std::string> run() && {
    static constexpr Respelling kOfPython[] = {
        {"**", "@"},  {"@", "*"},    {"//", "/"},  {"\\\n", " "},  {"\\\r\n", " "}, {"in", "$in"},
        {"not", " "}, {"and", "&&"}, {"or", "||"}, {"elif", "if"}, {"assert", "if"}};
    static constexpr Respelling kOfMatlab[] = {{".^", "@"},      {"^", "@"},   {".*", "*"},
                                               {"./", "/"},      {"~=", "!="}, {"\\", "/"},
                                               {"elseif", "if"}, {"end", ";"}};
    while (!text_.empty()) {
      const char next = text_[0];
      if (next == '#' || (next == '%' && !is_python_)) {
        skip_comment();
      } else if (!is_python_ && text_.starts_with("...")) {
        skip_past("\n");
      } else if (next == '"' || (next == '\'' && !transposes())) {
        skip_string();
      } else if (!(is_python_ ? respell(kOfPython) : respell(kOfMatlab))) {
        take(next);
      }
    }
    return std::move(lines_);
  }

 private:
  void take(char next) {
    text_.remove_prefix(1);
    if (next == '(' || next == '[' || next == '{') ++depth_;
    if (next == ')' || next == ']' || next == '}') depth_ = std::max(depth_ - 1, 0);
    if (next == '\n' && depth_ == 0) {
      lines_.emplace_back();
    } else {
      lines_.back() += next == '\n' || next == '\r' || next == '\'' ? ' ' : next;
    }
    last_ = next;
  }

  bool respell(std::span<const Respelling> respellings) {
    const auto found = std::ranges::find_if(respellings, [&](const Respelling& each) {
      const std::size_t length = each.first.size();
      return text_.starts_with(each.first) &&
             !(is_of_word(text_[0]) &&
               (is_of_word(last_) || (length < text_.size() && is_of_word(text_[length]))));
    });
    if (found == respellings.end()) return false;
    text_.remove_prefix(found->first.size());
    lines_.back() += found->second;
    last_ = ' ';
    return true;
  }

  [[nodiscard]] bool transposes() const {
    return !is_python_ &&
           (is_of_word(last_) || std::string_view(".)]}'").find(last_) != std::string_view::npos);
  }

  // Returns what it has skipped.
  std::string_view skip_past(std::string_view end) {
    const std::size_t at = text_.find(end);
    const std::string_view skipped =
        text_.substr(0, at == std::string_view::npos ? at : at + end.size());
    text_.remove_prefix(skipped.size());
    return skipped;
  }

  // 1 if the line opens a block comment, and -1 if it closes one.
  static int block_step(std::string_view line) {
    std::string bare(line);
    std::erase_if(bare, [](unsigned char c) { return std::isspace(c) != 0; });
    return int{bare == "%{" || bare == "#{"} - int{bare == "%}" || bare == "#}"};
  }

  void skip_comment() {
    const bool may_open =
        !is_python_ && lines_.back().find_first_not_of(" \t") == std::string::npos;
    const std::string_view comment = text_.substr(0, text_.find('\n'));
    text_.remove_prefix(comment.size());
    for (int open = may_open ? block_step(comment) : 0; open > 0 && !text_.empty();)
      open += block_step(skip_past("\n"));
  }

  void skip_string() {
    const std::string triple(3, text_[0]);
    const bool is_long = is_python_ && text_.starts_with(triple);
    const std::string quote = is_long ? triple : triple.substr(2);
    text_.remove_prefix(quote.size());
    while (!text_.empty() && !text_.starts_with(quote) && (is_long || text_[0] != '\n')) {
      const bool escapes = text_[0] == '\\' && text_.size() > 1 && is_python_;
      text_.remove_prefix(escapes ? 2 : 1);
    }
    if (text_.starts_with(quote)) text_.remove_prefix(quote.size());
    lines_.back() += " \"\" ";
    last_ = ' ';
  }

  std::string_view text_;
  bool is_python_;
  std::vector<std::string> lines_{1};
  int depth_ = 0;
  char last_ = ' ';
};

// Just after the parenthesis that closes the first one, or the end.
std::size_t end_of_parameters(std::string_view head) {
  int depth = 0;
  for (std::size_t at = 0; at < head.size(); ++at) {
    depth += int{head[at] == '('} - int{head[at] == ')'};
    if (depth == 0 && head[at] == ')') return at + 1;
  }
  return head.size();
}

// `head` starts with the function's name, and may have statements after its parameters.
std::string opening_of(std::string_view head) {
  if (head.find('(') == std::string_view::npos) return std::string(head) + "() {\n";
  const std::size_t end = end_of_parameters(head);
  return std::string(head.substr(0, end)) + " { " + std::string(head.substr(end)) + ";\n";
}

}  // namespace

std::string python_as_cxx(std::string_view text) {
  std::string result;
  // Of the open functions.
  std::vector<std::size_t> indents;
  for (const std::string& line : StatementReader(text, true).run()) {
    const std::size_t indent = line.find_first_not_of(" \t");
    if (indent == std::string::npos) continue;
    for (; !indents.empty() && indent <= indents.back(); indents.pop_back()) result += "}\n";
    const std::string_view statement = std::string_view(line).substr(indent);
    if (statement.starts_with("def ")) {
      result += opening_of(statement.substr(4));
      indents.push_back(indent);
    } else {
      result.append(statement).append(";\n");
    }
  }
  return result + std::string(indents.size(), '}');
}

std::string matlab_as_cxx(std::string_view text) {
  std::string result;
  bool is_open = false;
  for (const std::string& line : StatementReader(text, false).run()) {
    std::string_view statement = line;
    statement.remove_prefix(std::min(statement.find_first_not_of(" \t"), statement.size()));
    if (!statement.starts_with("function ") && !statement.starts_with("function[")) {
      result.append(statement).append(";\n");
      continue;
    }
    const std::size_t sign = statement.substr(0, statement.find('(')).find('=');
    if (std::exchange(is_open, true)) result += "}\n";
    result += opening_of(statement.substr(sign == std::string_view::npos ? 9 : sign + 1));
  }
  return result + (is_open ? "}" : "");
}

}  // namespace sil::source
