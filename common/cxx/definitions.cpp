#include "common/cxx/definitions.h"

#include <algorithm>

#include "common/cxx/outline.h"

namespace sil::cxx {
namespace {

Mention mention_of(const Tokens& tokens, std::string_view word, bool is_defined) {
  if (is_defined) return Mention::defined;
  const bool is_named =
      std::find(tokens.code.begin(), tokens.code.end(), word) != tokens.code.end();
  return is_named ? Mention::named : Mention::none;
}

}  // namespace

std::string_view last_part_of(std::string_view name) {
  name = name.substr(0, name.find_first_of("< "));
  return name.substr(name.rfind(':') + 1);
}

Mention mention_of_function(const Tokens& tokens, std::string_view name) {
  return mention_of(tokens, last_part_of(name), prototype_of(tokens, name).has_value());
}

Mention mention_of_variable(const Tokens& tokens, std::string_view name) {
  const std::string_view word = last_part_of(name);
  const auto defines = [&](const Declaration& declaration) {
    const Span before{declaration.head.first, tokens.find(declaration.head, {word})};
    return before.end != declaration.head.end && !tokens.holds(before, {"extern"}) &&
           tokens.holds(before, {"__constant__", "__device__"});
  };
  return mention_of(tokens, word, std::ranges::any_of(outline_of(tokens), defines));
}

std::optional<Prototype> prototype_of(const Tokens& tokens, std::string_view name) {
  const std::string_view word = last_part_of(name);
  for (const Declaration& declaration : outline_of(tokens)) {
    if (!declaration.defines_function()) continue;
    const std::size_t open = *declaration.parameters;
    // A specialisation, with `<>` after its name, is no definition of the template.
    if (tokens[open - 1] != word) continue;
    Prototype found{.text = tokens.spelling({declaration.head.first, tokens.after(open)}),
                    .first_line = tokens[open - 1].line,
                    .last_line = tokens[tokens[*declaration.body].partner].line};
    for (const Span parameter : tokens.items_of(tokens.inside(open)))
      found.parameters.push_back(tokens.spelling(parameter));
    return found;
  }
  return std::nullopt;
}

}  // namespace sil::cxx
