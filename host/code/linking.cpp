#include "host/code/linking.h"

#include "common/cxx/definitions.h"
#include "common/cxx/overloads.h"

namespace sil::code {
namespace {
using Outline = std::vector<cxx::Declaration>;

bool is_in_class(const Outline& outline, const cxx::Declaration& each) {
  return each.parent && outline[*each.parent].is_class;
}

// Nothing for a type, a namespace, a field and the like.
std::optional<LinkedName> linked_name_of(const cxx::Tokens& tokens, const Outline& outline,
                                         const cxx::Declaration& each) {
  if (each.name.empty() || each.name == "operator" ||
      tokens.holds(each.head, {"typedef", "using", "namespace", "friend"}) ||
      (!each.parameters && (each.body || is_in_class(outline, each))))
    return std::nullopt;
  const std::string scope = cxx::scope_of(tokens, outline, each);
  LinkedName linked{std::string(each.name)};
  // `using namespace` leaves namespaces out of a definition, but never its class.
  if (is_in_class(outline, each) ||
      (each.parameters && tokens[*each.parameters - 2].is({"::", "~"})))
    linked.scope = cxx::last_part_of(cxx::qualifier_of(scope));
  if (!each.parameters) return linked;
  if (tokens[*each.parameters - 2] == "~") linked.name.insert(0, "~");
  const cxx::Span list = tokens.inside(*each.parameters);
  linked.parameters = tokens.spelling(list) == "void" ? 0 : tokens.items_of(list).size();
  return linked;
}

bool is_definition(const cxx::Tokens& tokens, const cxx::Declaration& each) {
  // A function may be `= default`, and a variable `extern` with a value.
  return each.body || tokens.holds(each.head, {"="}) ||
         (!each.parameters && !tokens.holds(each.head, {"extern"}));
}

// A free function may be defined as ns::f, and declared within the namespace.
void add_both_ways(LinkedName linked, std::set<LinkedName>& names) {
  names.insert(linked);
  linked.scope.clear();
  names.insert(std::move(linked));
}

}  // namespace

std::set<LinkedName> defined_in(std::string_view text) {
  const cxx::Tokens tokens = cxx::tokenize(text);
  const Outline outline = cxx::outline_of(tokens);
  std::set<LinkedName> names;
  for (const cxx::Declaration& each : outline) {
    const auto linked = linked_name_of(tokens, outline, each);
    if (linked && is_definition(tokens, each) && !is_in_class(outline, each) &&
        !tokens.holds(each.head, {"static"}))
      add_both_ways(*linked, names);
  }
  return names;
}

void LinkNeeds::add_source(std::string text, const std::string& file, bool is_root) {
  const cxx::Tokens& tokens =
      tokens_.emplace_back(cxx::tokenize(texts_.emplace_back(std::move(text))));
  const Outline outline = cxx::outline_of(tokens);
  std::vector<Piece> reached;
  for (const cxx::Declaration& each : outline) {
    const std::optional<LinkedName> linked = linked_name_of(tokens, outline, each);
    if (linked) (is_definition(tokens, each) ? defined_ : declared_).insert(*linked);
    if ((each.body && !each.parameters && !each.is_class) || is_in_class(outline, each)) continue;
    // Members come with their class, since their names are often those of local variables too.
    const bool is_member = linked && classes_.contains(linked->scope);
    const std::string name(is_member ? linked->scope : each.name);
    if (each.is_class && each.body) classes_.emplace(name);
    const Piece piece{&tokens,
                      {each.head.first, each.body ? tokens.after(*each.body) : each.head.end}};
    if (reached_.contains(name) || (is_root && tokens.origin_of(each.head.first).file == file)) {
      reached.push_back(piece);
    } else {
      unreached_.emplace(name, piece);
    }
  }
  for (const Piece& piece : reached) follow(piece);
}

void LinkNeeds::reach(std::string_view code) {
  const cxx::Tokens tokens = cxx::tokenize(code);
  follow({&tokens, {0, tokens.code.size()}});
}

void LinkNeeds::follow(Piece first) {
  for (std::vector<Piece> waiting = {first}; !waiting.empty();) {
    const auto [tokens, span] = waiting.back();
    waiting.pop_back();
    for (std::size_t at = span.first; at < span.end; ++at) {
      const cxx::Token& word = (*tokens)[at];
      if (!word.is_word() || reached_.contains(word.text)) continue;
      reached_.emplace(word.text);
      for (auto [each, end] = unreached_.equal_range(word.text); each != end; ++each)
        waiting.push_back(each->second);
    }
  }
}

std::set<LinkedName> LinkNeeds::missing() const {
  std::set<LinkedName> names;
  for (const LinkedName& each : declared_) {
    const bool is_reached = reached_.contains(each.scope.empty() ? each.name : each.scope);
    if (is_reached && !defined_.contains(each)) names.insert(each);
  }
  return names;
}

}  // namespace sil::code
