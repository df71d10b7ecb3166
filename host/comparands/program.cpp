#include "host/comparands/program.h"

#include <fmt/core.h>

#include <set>

#include "common/cxx/definitions.h"

namespace sil::comparands {
namespace {
using cxx::Span;

// A function of ours that calls the user's, so that its template arguments are read as any others.
constexpr std::string_view kCaller = "sil_caller";

bool updates(const cxx::Token& token) {
  return token.is({"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="});
}

bool ends_operand(const cxx::Token& token) {
  if (token.is_word()) return token.is({"return", "if", "else", "while", "for", "$in", "case"});
  return token.kind == cxx::Token::Kind::end || updates(token) ||
         token.is({",", ";", "?", ":", "=", "&&", "||", "&", "|", "^", "==", "!=", "<", ">",
                   "<=", ">="});
}

}  // namespace

Program::Program(std::string text, std::string_view function, bool has_templates)
    : text_(fmt::format("{}() {{ {}(); }}\n", kCaller, function) + std::move(text)),
      tokens_(cxx::tokenize(text_)) {
  if (has_templates) pair_template_brackets();
  const std::vector<cxx::Declaration> outline = cxx::outline_of(tokens_);
  Functions functions;
  for (const cxx::Declaration& each : outline) {
    if (!each.defines_function()) {
      read_assignments(each.head);
      continue;
    }
    // An operator is reached through its class.
    const bool is_of_class = each.name == "operator" && each.parent;
    functions.emplace(is_of_class ? outline[*each.parent].name : each.name, &each);
    if (each.name != cxx::last_part_of(function)) continue;
    std::vector<std::string_view>& names = signatures_.emplace_back();
    for (const Span parameter : items_in(*each.parameters))
      names.push_back(name_of_parameter(parameter));
  }
  reach(kCaller, functions);
  for (const Span body : bodies_) {
    read_assignments(body);
    read_calls(body, functions);
  }
}

void Program::pair_template_brackets() {
  for (std::size_t open = 0; open < tokens_.code.size(); ++open) {
    const std::size_t close = tokens_.template_end(open);
    if (close == open) continue;
    partners_.emplace(open, close);
    partners_.emplace(close, open);
  }
}

void Program::reach(std::string_view name, const Functions& functions) {
  std::vector<std::string_view> waiting = {name};
  std::set<std::string_view> seen = {name};
  for (std::size_t next = 0; next < waiting.size(); ++next) {
    const auto [first, end] = functions.equal_range(waiting[next]);
    for (auto each = first; each != end; ++each) {
      const cxx::Declaration& function = *each->second;
      // Default arguments are meanings too.
      read_assignments(function.head);
      const Span body = bodies_.emplace_back(tokens_.inside(*function.body));
      for (std::size_t at = body.first; at < body.end; ++at) {
        if (functions.contains(tokens_[at].text) && seen.insert(tokens_[at].text).second)
          waiting.push_back(tokens_[at].text);
      }
    }
  }
}

void Program::read_assignments(Span span) {
  const auto rest_from = [&](std::size_t first) {
    std::size_t end = first;
    while (end < span.end && !tokens_[end].is({",", ";", ")", "]", "}"})) end = after(end);
    return Span{first, std::min(end, span.end)};
  };
  for (std::size_t at = span.first; at < span.end; ++at) {
    if (!tokens_[at].is_word()) continue;
    const std::string_view name = tokens_[at].text;
    const cxx::Token& next = tokens_[at + 1];
    if (next == "=" || updates(next)) {
      meanings_[name].expressions.push_back(rest_from(at + 2));
      meanings_[name].is_updated |= updates(next);
    } else if (next.is({"++", "--"}) || tokens_[at - 1].is({"++", "--"})) {
      meanings_[name].is_updated = true;
    } else if (next == "$in" && tokens_[at - 1] == "for") {
      meanings_[name].expressions.push_back(operand_after(at + 1));
    } else if (next == ":" && tokens_[at + 3] == "=" && name != "else") {
      meanings_[name].expressions.push_back(rest_from(at + 4));  // limit: float = 3
    } else if (next == "{" && tokens_[at - 1].is_word()) {
      meanings_[name].expressions.push_back({at + 1, after(at + 1)});  // float limit{3}
    } else if (next == "[" && tokens_.has(after(at + 1), {"=", "{"})) {
      meanings_[name].expressions.push_back(rest_from(after(at + 1) + 1));
    }
  }
}

void Program::read_calls(Span span, const Functions& functions) {
  for (std::size_t at = span.first; at < span.end; ++at) {
    const auto [first, end] = functions.equal_range(tokens_[at].text);
    if (first == end) continue;
    const bool is_templated = is_template_bracket(at + 1);
    std::size_t open = is_templated ? after(at + 1) : at + 1;
    if (tokens_[open] == "<<<") open = tokens_.search({">>", ">", "("}, open) + 2;
    for (auto each = first; each != end; ++each) {
      const cxx::Declaration& function = *each->second;
      if (is_templated && tokens_[function.head.first] == "template")
        bind(function.head.first + 1, at + 1);
      if (tokens_[open] == "(") bind(*function.parameters, open);
    }
  }
}

void Program::bind(std::size_t parameters, std::size_t arguments) {
  const std::vector<Span> names = items_in(parameters);
  const std::vector<Span> given = items_in(arguments);
  for (std::size_t i = 0; i < std::min(names.size(), given.size()); ++i) {
    if (tokens_[given[i].first + 1] != "=")
      meanings_[name_of_parameter(names[i])].expressions.push_back(given[i]);
  }
}

std::string_view Program::name_of_parameter(Span parameter) const {
  std::string_view name;
  for (std::size_t at = parameter.first; at < parameter.end && !tokens_[at].is({"=", ":"});
       at = after(at)) {
    if (tokens_[at].is_word()) name = tokens_[at].text;
  }
  return name;
}

const Program::Meanings* Program::meanings_of(std::string_view name) const {
  const auto found = meanings_.find(name);
  return found == meanings_.end() ? nullptr : &found->second;
}

std::size_t Program::after(std::size_t at) const {
  const auto found = partners_.find(at);
  return std::max(at, found != partners_.end() ? found->second : tokens_[at].partner) + 1;
}

Span Program::operand_before(std::size_t at) const {
  std::size_t first = at;
  while (first > 0 && !tokens_[first - 1].is({"(", "[", "{", "}"})) {
    const auto bracket = partners_.find(first - 1);
    if (bracket == partners_.end() && ends_operand(tokens_[first - 1])) break;
    first = std::min(first - 1,
                     bracket != partners_.end() ? bracket->second : tokens_[first - 1].partner);
  }
  return {first, at};
}

Span Program::operand_after(std::size_t at) const {
  std::size_t end = at + 1;
  while (!tokens_[end].is({")", "]", "}"}) &&
         (is_template_bracket(end) || !ends_operand(tokens_[end])))
    end = after(end);
  return {at + 1, end};
}

std::vector<Span> Program::items_in(std::size_t open) const {
  std::vector<Span> items;
  const std::size_t close = after(open) - 1;
  for (std::size_t first = open + 1, end = first; first < close; first = ++end) {
    while (end < close && tokens_[end] != ",") end = after(end);
    items.push_back({first, std::min(end, close)});
  }
  return items;
}

}  // namespace sil::comparands
