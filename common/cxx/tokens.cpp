#include "common/cxx/tokens.h"

#include <algorithm>
#include <charconv>

namespace sil::cxx {
namespace {

// Sorts a text's tokens into code, comments and directives.
class Sorter {
 public:
  Tokens run(std::string_view text, Signs signs) && {
    // Headers have a token for about five bytes. Pages that stay unused cost nothing.
    tokens_.code.reserve(text.size() / 4);
    for (std::size_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < text.size();) {
      Token token = first_token_of(text.substr(at), signs);
      token.offset = at;
      token.line = line_;
      take(token);
      at += token.text.size();
    }
    end_line();
    return std::move(tokens_);
  }

 private:
  struct Conditional {
    std::size_t depth = 0;
    bool dropped = false;
  };

  void take(const Token& token) {
    switch (token.kind) {
      case Token::Kind::newline: end_line(); break;
      case Token::Kind::space: line_ += token.text.back() == '\n' ? 1 : 0; return;
      case Token::Kind::comment:
        if (starts_line_) waiting_comments_.push_back(tokens_.comments.size());
        tokens_.comments.push_back({token.text, starts_line_ ? 0 : line_});
        break;
      default:
        if (!directive_.empty() || (starts_line_ && token == "#")) {
          directive_.push_back(token);
        } else if (!is_dropped(conditionals_.size())) {
          add(token);
        }
        starts_line_ = false;
        if (token.kind != Token::Kind::literal) return;
    }
    line_ += std::count(token.text.begin(), token.text.end(), '\n');
  }

  void add(const Token& token) {
    Token& added = tokens_.code.emplace_back(token);
    added.conditional = !conditionals_.empty();
    added.partner = tokens_.code.size() - 1;
    const char sign = token.text[0];
    if (sign == '(' || sign == '[' || sign == '{') open_.push_back(added.partner);
    if ((sign == ')' || sign == ']' || sign == '}') && !open_.empty()) {
      std::swap(added.partner, tokens_.code[open_.back()].partner);
      open_.pop_back();
    }
    for (const std::size_t index : waiting_comments_) tokens_.comments[index].about_line = line_;
    waiting_comments_.clear();
  }

  void end_line() {
    if (directive_.size() > 1) obey(directive_[1]);
    directive_.clear();
    starts_line_ = true;
  }

  [[nodiscard]] std::string_view directive_from(std::size_t first) const {
    return {directive_[first].text.begin(), directive_.back().text.end()};
  }

  void obey(const Token& command) {
    if (command.kind == Token::Kind::number) {
      if (auto marker = line_marker_in(directive_from(0)))
        tokens_.markers.emplace_back(directive_.back().line + 1, *std::move(marker));
    } else if (command.text == "pragma" && directive_.size() > 2) {
      tokens_.pragmas.push_back({directive_from(2), tokens_.code.size()});
    } else if (command.text == "define" && directive_.size() > 2) {
      Names& words = tokens_.macros[std::string(directive_[2].text)];
      for (std::size_t i = 3; i < directive_.size(); ++i) {
        if (directive_[i].is_word()) words.emplace(directive_[i].text);
      }
    } else if (command.text == "include" && directive_.size() > 2) {
      const Token& first = directive_[2];
      const Token& last = first.text == "<" ? directive_.back() : first;
      if (last.text.ends_with(first.text == "<" ? '>' : '"') &&
          last.offset + last.text.size() > first.offset + 1) {
        tokens_.includes.push_back(
            {{first.text.data(), last.offset + last.text.size() - first.offset}, first.offset});
      }
    } else if (command.is({"if", "ifdef", "ifndef"})) {
      const bool never = directive_.size() == 3 && directive_[2].text == "0";
      conditionals_.push_back({open_.size(), never || is_dropped(conditionals_.size())});
    } else if (command.is({"else", "elif"}) && !conditionals_.empty()) {
      conditionals_.back().dropped =
          conditionals_.back().depth != open_.size() || is_dropped(conditionals_.size() - 1);
    } else if (command.text == "endif" && !conditionals_.empty()) {
      conditionals_.pop_back();
    }
  }

  [[nodiscard]] bool is_dropped(std::size_t level) const {
    return level > 0 && conditionals_[level - 1].dropped;
  }

  Tokens tokens_;
  unsigned line_ = 1;
  bool starts_line_ = true;
  std::vector<Token> directive_;
  std::vector<Conditional> conditionals_;
  std::vector<std::size_t> open_;
  std::vector<std::size_t> waiting_comments_;
};

}  // namespace

std::optional<LineMarker> line_marker_in(std::string_view line) {
  if (!line.starts_with("# ")) return std::nullopt;
  LineMarker marker;
  const auto [next, error] =
      std::from_chars(line.data() + 2, line.data() + line.size(), marker.line);
  line.remove_prefix(next - line.data());
  const std::size_t close = line.rfind('"');
  if (error != std::errc() || !line.starts_with(" \"") || close < 2) return std::nullopt;
  marker.file = line.substr(2, close - 2);
  for (std::size_t at = 0; (at = marker.file.find('\\', at)) != std::string::npos; ++at)
    marker.file.erase(at, 1);
  for (const char flag : line.substr(close)) {
    marker.step += int{flag == '1'} - int{flag == '2'};
    marker.is_system_header |= flag == '3';
  }
  return marker;
}

bool Tokens::has(std::size_t at, Texts sequence) const {
  return std::ranges::all_of(sequence,
                             [&](std::string_view text) { return (*this)[at++] == text; });
}

std::size_t Tokens::search(Texts sequence, std::size_t from) const {
  while (from < code.size() && !has(from, sequence)) ++from;
  return from;
}

LineMarker Tokens::origin_of(std::size_t at) const {
  const unsigned line = (*this)[at].line;
  const auto next = std::partition_point(markers.begin(), markers.end(),
                                         [&](const auto& marker) { return marker.first <= line; });
  if (next == markers.begin()) return {.line = line};
  auto [marked_line, origin] = *std::prev(next);
  origin.line += line - marked_line;
  return origin;
}

std::string Tokens::spelling(Span span) const {
  std::string text;
  for (std::size_t at = span.first; at < std::min(span.end, code.size()); ++at) {
    if (at > span.first && code[at - 1].text.end() != code[at].text.begin()) text += ' ';
    text += code[at].text;
  }
  return text;
}

std::size_t Tokens::template_end(std::size_t open) const {
  const Token& name = (*this)[open - 1];
  if ((*this)[open].text != "<" || !name.is_word()) return open;
  const bool is_head = name.text == "template";
  const bool touches = name.offset + name.text.size() == code[open].offset;
  bool has_logic = false;
  int depth = 1;
  for (std::size_t at = open + 1; at < code.size(); ++at) {
    const Token& token = code[at];
    if (token.is({";", "{", "}", ")", "]"}) || (token.text == "=" && !is_head)) break;
    has_logic |= token.is({"&&", "||", "?", ":"}) && !(*this)[at + 1].is({">", ">>", ","});
    if (token.text == "<" && code[at - 1].is_word()) ++depth;
    if (token.is({">", ">>"})) depth -= static_cast<int>(token.text.size());
    if (depth > 0) {
      at = std::max(at, token.partner);
      continue;
    }
    // Not `i < n >> 1`, `f(a < b, c > 0)` or `a < b && c > d`.
    const Token& next = (*this)[at + 1];
    if (depth < 0 || next.kind == Token::Kind::number) break;
    const bool is_used_as_name = next.is({"(", "::", "{", ";", ")", ",", "<<<"});
    return is_head || !has_logic || (touches && is_used_as_name) ? at : open;
  }
  return open;
}

std::size_t Tokens::after(std::size_t at) const {
  return std::max({at, (*this)[at].partner, template_end(at)}) + 1;
}

Span Tokens::inside(std::size_t open) const {
  return {open + 1, std::max(open + 1, after(open) - 1)};
}

std::size_t Tokens::find(Span span, Texts texts) const {
  while (span.first < span.end && !(*this)[span.first].is(texts)) span.first = after(span.first);
  return std::min(span.first, span.end);
}

std::vector<Span> Tokens::items_of(Span span) const {
  std::vector<Span> items;
  while (span.first < span.end) {
    items.push_back({span.first, find(span, {","})});
    span.first = items.back().end + 1;
  }
  return items;
}

Tokens tokenize(std::string_view text, Signs signs) { return Sorter().run(text, signs); }

}  // namespace sil::cxx
