#include "common/cxx/pruning.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "common/cxx/outline.h"

namespace sil::cxx {
namespace {

// One declaration outside all functions and classes.
struct Piece {
  Span span;
  // What it declares, and perhaps more. Empty if no word can reach it.
  std::vector<std::string_view> names;
  bool is_kept = false;
};

class Pruner {
 public:
  explicit Pruner(std::string_view text) : text_(text), tokens_(tokenize(text)) {}

  void read(const std::function<Origin(const std::string&)>& origin_of) {
    std::map<std::string, Origin> origins;
    for (std::size_t at = 0; at < tokens_.code.size();) {
      if (const std::size_t inside = after_opening_of_scope(at); inside != at) {
        at = inside;
        continue;
      }
      const Declaration declaration = declaration_at(tokens_, at);
      const Span span{at, end_of(declaration)};
      const auto [known, is_new] = origins.try_emplace(tokens_.origin_of(at).file);
      if (is_new) known->second = origin_of(known->first);
      if (known->second == Origin::root) roots_.push_back(span);
      if (known->second == Origin::prunable) add(span, declaration);
      at = span.end;
    }
  }

  std::optional<std::string> prune() {
    for (const Span root : roots_) reach_from(root);
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (Piece& piece : pieces_) {
        if (piece.is_kept || !piece.names.empty() || !belongs_to_reached(piece.span)) continue;
        piece.is_kept = has_grown = true;
        reach_from(piece.span);
      }
    }
    if (std::ranges::all_of(pieces_, &Piece::is_kept)) return std::nullopt;
    std::string pruned(text_);
    for (const Piece& piece : pieces_) {
      if (!piece.is_kept) blank(piece.span, pruned);
    }
    return pruned;
  }

 private:
  // The index after `namespace a::b {`, `extern "C" {` or the `}` of one, else `at`.
  [[nodiscard]] std::size_t after_opening_of_scope(std::size_t at) const {
    if (tokens_[at].is({"}", ";"})) return at + 1;
    if (tokens_[at] == "extern" && tokens_[at + 2] == "{") return at + 3;
    if (tokens_[at] != "namespace" && !tokens_.has(at, {"inline", "namespace"})) return at;
    const std::size_t end = tokens_.find({at, tokens_.code.size()}, {"{", ";"});
    return tokens_[end] == "{" ? end + 1 : at;
  }

  [[nodiscard]] std::size_t end_of(const Declaration& declaration) const {
    const std::size_t size = tokens_.code.size();
    if (!declaration.defines_function() || is_enumeration(declaration)) {
      const std::size_t end = tokens_.find({declaration.head.first, size}, {";", "}"});
      return std::max(declaration.head.first + 1, tokens_[end] == ";" ? end + 1 : end);
    }
    std::size_t end = tokens_.after(declaration.body.value_or(size));
    while (tokens_[end] == "catch") end = tokens_.after(tokens_.after(end + 1));
    return std::min(end, size);
  }

  [[nodiscard]] bool is_enumeration(const Declaration& declaration) const {
    return !declaration.parameters && tokens_.holds(declaration.head, {"enum"});
  }

  void add(Span span, const Declaration& declaration) {
    Piece piece{span};
    const bool is_nameless = declaration.name == "operator" ||
                             tokens_.has(span.first, {"using", "namespace"}) ||
                             tokens_[span.first].is({"static_assert", "asm", "__asm__"});
    if (!is_nameless) piece.names = names_in(span, declaration);
    for (const std::string_view name : piece.names) by_name_[name].push_back(pieces_.size());
    pieces_.push_back(std::move(piece));
  }

  [[nodiscard]] std::vector<std::string_view> names_in(Span span,
                                                       const Declaration& declaration) const {
    if (declaration.defines_function()) return {declaration.name};
    std::vector<std::string_view> names;
    for (std::size_t at = span.first; at < span.end; at = tokens_.after(at)) {
      if (tokens_[at] == "=") at = tokens_.find({at, span.end}, {",", ";"});
      const Token& token = tokens_[at];
      const std::size_t next = tokens_.after(tokens_[at + 1] == "<" ? at + 1 : at);
      if (token.is_word() && !owns_parentheses(token) && !tokens_.has(next, {"(", "*"}) &&
          !token.is({"struct", "union", "enum", "class", "const", "final"}) &&
          tokens_[next].is({",", ";", "=", "[", "{", "(", ":", "final", "__attribute__"}))
        names.push_back(token.text);
      if (tokens_.has(at, {"(", "*"})) names.push_back(tokens_[at + 2].text);
      // The members of an enumeration or of an anonymous union are named alone.
      if (token != "{" || !(is_enumeration(declaration) || names.empty())) continue;
      for (std::size_t member = at + 1; member < token.partner; member = tokens_.after(member)) {
        if (tokens_[member].is_word() && tokens_[member + 1].is({",", "=", "}", ";"}))
          names.push_back(tokens_[member].text);
      }
    }
    return names;
  }

  void reach_from(Span first) {
    for (std::vector<Span> waiting = {first}; !waiting.empty();) {
      const Span span = waiting.back();
      waiting.pop_back();
      for (std::size_t at = span.first; at < span.end; ++at) {
        const auto named = by_name_.find(tokens_[at].text);
        if (named == by_name_.end() || !reached_.insert(named->first).second) continue;
        for (const std::size_t index : named->second) {
          if (!std::exchange(pieces_[index].is_kept, true)) waiting.push_back(pieces_[index].span);
        }
      }
    }
  }

  // Whether the types and names in its head are all there. An operator's body may reach more.
  [[nodiscard]] bool belongs_to_reached(Span span) const {
    const Span head = declaration_at(tokens_, span.first).head;
    for (std::size_t at = head.first; at < head.end; ++at) {
      const bool names_parameter =
          (tokens_[at - 1].is_word() || tokens_[at - 1].is({"&", "*", ">"})) &&
          tokens_[at - 1] != "const" && tokens_[at + 1].is({",", ")"});
      if (!names_parameter && by_name_.contains(tokens_[at].text) &&
          !reached_.contains(tokens_[at].text))
        return false;
    }
    return true;
  }

  void blank(Span span, std::string& text) const {
    const auto erase = [&](std::string_view part) {
      const auto first = text.begin() + (part.data() - text_.data());
      std::replace_if(
          first, first + std::ssize(part), [](char c) { return c != '\n'; }, ' ');
    };
    for (std::size_t at = span.first; at < span.end; ++at) erase(tokens_[at].text);
    for (auto pragma = std::ranges::upper_bound(tokens_.pragmas, span.first, {}, &Pragma::next);
         pragma != tokens_.pragmas.end() && pragma->next < span.end; ++pragma)
      erase(pragma->text);
  }

  std::string_view text_;
  Tokens tokens_;
  std::vector<Span> roots_;
  std::vector<Piece> pieces_;
  std::map<std::string_view, std::vector<std::size_t>> by_name_;
  std::set<std::string_view> reached_;
};

}  // namespace

std::optional<std::string> without_unreached(
    std::string_view preprocessed,
    const std::function<Origin(const std::string& file)>& origin_of) {
  Pruner pruner(preprocessed);
  pruner.read(origin_of);
  return pruner.prune();
}

}  // namespace sil::cxx
