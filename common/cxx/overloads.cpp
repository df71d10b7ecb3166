#include "common/cxx/overloads.h"

#include <algorithm>

namespace sil::cxx {
namespace {

std::string without_template_arguments(std::string_view name) {
  std::string plain;
  int depth = 0;
  for (const char c : name.substr(name.starts_with("::") ? 2 : 0)) {
    depth += c == '<' ? 1 : 0;
    if (depth == 0 && c != ' ') plain += c;
    depth -= c == '>' ? 1 : 0;
  }
  return plain;
}

bool has_last_parts(const std::string& whole, const std::string& parts) {
  return whole == parts || whole.ends_with("::" + parts);
}

Overload::Parameter parameter_in(const Tokens& tokens, Span span) {
  const std::size_t sign = tokens.find(span, {"="});
  const Span head{span.first, sign};
  const std::size_t bracket = tokens.find(head, {"["});
  const Span before_star{span.first, std::min(tokens.find(head, {"*"}), bracket)};
  Overload::Parameter parameter{.is_pointer = before_star.end != sign,
                                .is_const = tokens.holds(before_star, {"const"})};
  if (bracket > span.first + 1 && tokens[bracket - 1].is_word())
    parameter.name = tokens[bracket - 1].text;
  if (sign != span.end) parameter.default_value = tokens.spelling({sign + 1, span.end});
  return parameter;
}

Overload overload_in(const Tokens& tokens, const Declaration& declaration, std::size_t open) {
  const Span before{declaration.head.first, open};
  Overload overload{.text = tokens.spelling({before.first, tokens.after(open)}),
                    .is_definition = declaration.body.has_value(),
                    .is_template = tokens.holds(before, {"template"}),
                    .returns_value = !tokens.holds(before, {"void"})};
  for (const Span item : tokens.items_of(tokens.inside(open))) {
    if (tokens.spelling(item) != "void") overload.parameters.push_back(parameter_in(tokens, item));
  }
  return overload;
}

// The names before each `::` that leads up to the token at `name`.
std::string qualifiers_before(const Tokens& tokens, Span head, std::size_t name) {
  std::string qualifiers;
  for (std::size_t at = head.first; at < name;) {
    const std::size_t next = tokens[at + 1] == "<" ? tokens.after(at + 1) : tokens.after(at);
    if (tokens[at].is_word() && tokens[next] == "::") {
      qualifiers.append(tokens[at].text).append("::");
      at = next + 1;
    } else {
      if (tokens[at] != "~") qualifiers.clear();
      at = tokens.after(at);
    }
  }
  return qualifiers;
}

Enumeration enumeration_in(const Tokens& tokens, const Declaration& declaration, std::size_t open) {
  Enumeration found;
  if (const std::size_t colon = tokens.find(declaration.head, {":"}); colon != open)
    found.underlying_type = tokens.spelling({colon + 1, open});
  for (const Span item : tokens.items_of(tokens.inside(open))) {
    const std::size_t sign = tokens.find(item, {"="});
    if (item.first == item.end) continue;
    found.enumerators.emplace_back(tokens[item.first].text,
                                   sign == item.end ? "" : tokens.spelling({sign + 1, item.end}));
  }
  return found;
}

}  // namespace

std::string scope_of(const Tokens& tokens, const std::vector<Declaration>& outline,
                     const Declaration& declaration) {
  std::string scope;
  if (declaration.parameters)
    scope = qualifiers_before(tokens, declaration.head, *declaration.parameters - 1);
  for (auto index = declaration.parent; index; index = outline[*index].parent) {
    const Declaration& around = outline[*index];
    const std::size_t keyword = tokens.find(around.head, {"namespace"});
    const std::string name = around.is_class ? std::string(around.name)
                             : keyword != around.head.end
                                 ? tokens.spelling({keyword + 1, around.head.end})
                                 : "";
    if (!name.empty()) scope.insert(0, name + "::");
  }
  return scope;
}

std::string_view qualifier_of(std::string_view name) {
  std::size_t end = 0;
  int depth = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    depth += int{name[at] == '<'} - int{name[at] == '>'};
    if (depth == 0 && name.substr(at).starts_with("::")) end = at;
  }
  return name.substr(0, end);
}

std::vector<Overload> overloads_of(const Tokens& tokens, std::string_view name) {
  const std::string wanted = without_template_arguments(name);
  const std::string word = wanted.substr(wanted.rfind(':') + 1);
  const std::vector<Declaration> outline = outline_of(tokens);
  std::vector<Overload> exact;
  std::vector<Overload> nested;
  for (const Declaration& each : outline) {
    // A specialisation or an instantiation has `<>` after its name, or `template` alone before it.
    if (!each.parameters || tokens[*each.parameters - 1] != word ||
        (tokens[each.head.first] == "template" && tokens[each.head.first + 1] != "<"))
      continue;
    const std::string whole = scope_of(tokens, outline, each) + word;
    if (has_last_parts(whole, wanted))
      (whole == wanted ? exact : nested).push_back(overload_in(tokens, each, *each.parameters));
  }
  return exact.empty() ? nested : exact;
}

std::optional<Enumeration> enumeration_named(const Tokens& tokens, std::string_view name) {
  const std::string wanted = without_template_arguments(name);
  const std::vector<Declaration> outline = outline_of(tokens);
  std::optional<Enumeration> found;
  for (const Declaration& each : outline) {
    if (!each.body || each.parameters || !tokens.holds(each.head, {"enum"})) continue;
    const std::string_view alias =
        tokens.holds(each.head, {"typedef"}) ? tokens[tokens.after(*each.body)].text : "";
    for (const std::string_view own : {each.name, alias}) {
      const std::string whole = scope_of(tokens, outline, each).append(own);
      if (whole != wanted && (found || !has_last_parts(whole, wanted))) continue;
      found = enumeration_in(tokens, each, *each.body);
      found->name = whole;
    }
  }
  return found;
}

}  // namespace sil::cxx
