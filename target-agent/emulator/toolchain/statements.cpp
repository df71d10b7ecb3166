#include "target-agent/emulator/toolchain/statements.h"

#include <algorithm>
#include <vector>

namespace sil::emulator {

bool starts_label(const cxx::Tokens& tokens, std::size_t at) {
  return tokens[at] == "case" || (tokens[at].is_word() && tokens[at + 1] == ":");
}

cxx::Span first_statement(const cxx::Tokens& tokens, cxx::Span within) {
  // The `if` and `do` statements that have begun, and may go on after the one within them.
  std::vector<std::size_t> open;
  std::size_t at = within.first;
  while (at < within.end) {
    if (tokens[at].is({"if", "do"})) open.push_back(at);
    if (tokens[at].is({"if", "for", "while", "switch"})) {
      at = tokens.after(at + (tokens[at + 1] == "constexpr" ? 2 : 1));
    } else if (tokens[at] == "do" || tokens.has(at, {"[", "["})) {
      at = tokens.after(at);
    } else if (starts_label(tokens, at)) {
      at = tokens.find({at, within.end}, {":"}) + 1;
    } else {
      at = tokens[at] == "{" ? tokens.after(at) : tokens.find({at, within.end}, {";"}) + 1;
      for (; !open.empty() && (tokens[open.back()] == "do" || tokens[at] != "else");
           open.pop_back()) {
        if (tokens[open.back()] == "do") at = tokens.find({at, within.end}, {";"}) + 1;
      }
      if (open.empty()) break;
      open.pop_back();
      ++at;
    }
  }
  return {within.first, std::max(within.first, std::min(at, within.end))};
}

cxx::Span without_braces(const cxx::Tokens& tokens, cxx::Span statement) {
  const bool is_block =
      tokens[statement.first] == "{" && tokens.after(statement.first) == statement.end;
  return is_block ? tokens.inside(statement.first) : statement;
}

bool ends_in_jump(const cxx::Tokens& tokens, cxx::Span statements) {
  bool jumps = false;
  for (cxx::Span rest = statements; rest.first < rest.end;) {
    const cxx::Span statement = first_statement(tokens, rest);
    const cxx::Span inner = without_braces(tokens, statement);
    if (statement.end == rest.end && inner.first != statement.first) {
      rest = inner;
      continue;
    }
    jumps = tokens[rest.first].is({"return", "break", "continue", "goto"});
    rest.first = statement.end;
  }
  return jumps;
}

cxx::Span up_to_label(const cxx::Tokens& tokens, cxx::Span within) {
  std::size_t at = within.first;
  while (at < within.end && !starts_label(tokens, at))
    at = first_statement(tokens, {at, within.end}).end;
  return {within.first, at};
}

}  // namespace sil::emulator
