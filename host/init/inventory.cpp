#include "host/init/inventory.h"

#include <algorithm>

#include "common/cxx/outline.h"

namespace sil::init {
namespace {

using cxx::Declaration;
using cxx::Span;
using cxx::Token;

bool is_specifier(const Token& token) {
  return token.is({"static",      "extern",          "inline",       "constexpr",
                   "volatile",    "struct",          "enum",         "register",
                   "typedef",     "restrict",        "__restrict",   "__restrict__",
                   "__global__",  "__device__",      "__host__",     "__constant__",
                   "__managed__", "__forceinline__", "__noinline__", "__grid_constant__"});
}

bool is_basic_type(const Token& token) {
  return token.is({"void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float",
                   "double", "class", "typename"});
}

class Reader {
 public:
  explicit Reader(std::string_view text) : inventory_{std::make_shared<std::string>(text)} {}

  Inventory run() && {
    // What lies within a type, or follows its body, is read together with the type.
    std::size_t unread = 0;
    for (std::size_t index = 0; index < outline_.size(); ++index) {
      const Declaration& each = outline_[index];
      if (each.head.first < unread || opens_namespace(each)) continue;
      if (each.defines_function()) read_function(each);
      if (each.parameters) continue;
      const std::size_t scope_end =
          each.parent ? tokens_.inside(*outline_[*each.parent].body).end : tokens_.code.size();
      unread = tokens_.find({each.head.end, scope_end}, {";"});
      read_data(index, unread);
    }
    return std::move(inventory_);
  }

 private:
  [[nodiscard]] std::string text_of(Span span) const {
    std::string text;
    for (std::size_t at = span.first; at < span.end; ++at) {
      if (at > span.first && tokens_[at].is_word() && tokens_[at - 1].is_word()) text += ' ';
      text += tokens_[at].text;
    }
    return text;
  }

  // `declared` has the type of an earlier name in the same list, if there is one.
  [[nodiscard]] Declarator declarator_of(Span span, Declarator declared = {}) const {
    const std::size_t end = tokens_.find(span, {"=", "{"});
    if (tokens_[end].text == "=") declared.value = text_of({end + 1, span.end});
    for (std::size_t at = span.first; at < end; at = tokens_.after(at)) {
      const Token& token = tokens_[at];
      if (is_attribute(token)) {
        ++at;
      } else if (token.text == "const") {
        declared.is_const |= declared.pointers == 0;
      } else if (token.text == "*") {
        ++declared.pointers;
      } else if (token.is({"&", "&&"})) {
        declared.is_reference = true;
      } else if (token.text == "[") {
        if (tokens_[at + 1].text != "[") declared.extents.push_back(text_of(tokens_.inside(at)));
      } else if (token.text == "(" && tokens_[at + 1].text == "*" &&
                 tokens_[tokens_.after(at)].text == "[") {
        declared.name = tokens_[token.partner - 1].is_word() ? tokens_[token.partner - 1].text : "";
        declared.extents.emplace_back();
      } else if (!is_specifier(token) && token.kind != Token::Kind::literal) {
        add_word({at, std::min(tokens_.after(at), end)}, declared);
      }
    }
    return declared;
  }

  void add_word(Span word, Declarator& declared) const {
    const Token& token = tokens_[word.first];
    if (!token.is_word() || declared.type.empty() || declared.type.ends_with("::")) {
      declared.type += text_of(word);
    } else if (is_basic_type(token)) {
      declared.type += " " + text_of(word);
    } else {
      declared.name = token.text;
    }
  }

  // "float a, *b".
  [[nodiscard]] std::vector<Declarator> list_of(Span span, Declarator shared = {}) const {
    std::vector<Declarator> list;
    for (const Span part : tokens_.items_of(span)) {
      list.push_back(declarator_of(part, shared));
      shared = {.type = list.back().type, .is_const = list.back().is_const};
    }
    return list;
  }

  [[nodiscard]] std::vector<Declarator> parameters_in(std::size_t open) const {
    std::vector<Declarator> parameters;
    if (text_of(tokens_.inside(open)) == "void") return parameters;
    for (const Span part : tokens_.items_of(tokens_.inside(open)))
      parameters.push_back(declarator_of(part));
    return parameters;
  }

  // `extern "C" {` counts as a namespace without a name.
  [[nodiscard]] bool opens_namespace(const Declaration& declaration) const {
    return declaration.body && (tokens_.holds(declaration.head, {"namespace"}) ||
                                tokens_[*declaration.body - 1].kind == Token::Kind::literal);
  }

  // "outer::inner::".
  [[nodiscard]] std::string namespaces_of(const Declaration& declaration) const {
    if (!declaration.parent) return "";
    const Declaration& scope = outline_[*declaration.parent];
    const std::string name = text_of({tokens_.find(scope.head, {"namespace"}) + 1, scope.head.end});
    return namespaces_of(scope) + (name.empty() ? "" : name + "::");
  }

  void read_function(const Declaration& declaration) {
    Span head = declaration.head;
    const std::size_t open = *declaration.parameters;
    // Not a member, an operator or a specialisation.
    if (tokens_[open - 1] != declaration.name || declaration.name == "operator" ||
        tokens_[open - 2].is({"::", "~"}))
      return;
    Function function{.name = namespaces_of(declaration).append(declaration.name),
                      .is_kernel = tokens_.holds(head, {"__global__"})};
    function.is_on_device = tokens_.holds(head, {"__device__"});
    function.is_public =
        !function.is_kernel && !function.is_on_device && !tokens_.holds(head, {"static"});
    if (tokens_[head.first].text == "template") {
      function.template_parameters = parameters_in(head.first + 1);
      head.first = tokens_.after(head.first + 1);
    }
    function.result = declarator_of({head.first, open - 1});
    function.parameters = parameters_in(open);
    if (const std::size_t bound = tokens_.find(head, {"__launch_bounds__"}); bound != head.end) {
      const Span bounds = tokens_.inside(bound + 1);
      function.launch_bound = text_of({bounds.first, tokens_.find(bounds, {","})});
    }
    const Span body = tokens_.inside(head.end);
    for (std::size_t at = body.first; at < body.end; ++at)
      function.body.code.emplace_back(tokens_[at]).partner -= body.first;
    inventory_.functions.push_back(std::move(function));
  }

  // A type, an alias, a constant or a variable, up to its semicolon at `end`.
  void read_data(std::size_t index, std::size_t end) {
    const Span head = outline_[index].head;
    if (tokens_[head.first].text == "template") return;
    if (tokens_[head.first].text == "using") {
      if (tokens_[head.first + 2].text == "=")
        inventory_.aliases[std::string(tokens_[head.first + 1].text)] =
            declarator_of({head.first + 3, end});
      return;
    }
    const bool defines_type =
        outline_[index].body && tokens_.holds(head, {"struct", "class", "enum"});
    const std::vector<Declarator> names =
        defines_type ? list_of({tokens_.after(head.end), end}, {.type = read_type(index, end)})
                     : list_of({head.first, end});
    for (const Declarator& each : names) {
      if (tokens_.holds(head, {"typedef"})) {
        if (each.name != each.type) inventory_.aliases[each.name] = each;
      } else if (tokens_.holds(head, {"constexpr"}) || (each.is_const && !each.value.empty())) {
        inventory_.constants[each.name] = each.value;
      } else if (tokens_.holds(head, {"__constant__", "__device__"}) && each.value.empty()) {
        inventory_.symbols.push_back(each);
      }
    }
  }

  // Returns its name.
  std::string read_type(std::size_t index, std::size_t end) {
    const Span head = outline_[index].head;
    const std::size_t colon = tokens_.find(head, {":"});
    const Token& last = tokens_[colon - 1];
    const bool is_named = last.is_word() && !last.is({"struct", "class", "enum"});
    std::string name(is_named                        ? last.text
                     : tokens_.after(head.end) < end ? tokens_[tokens_.after(head.end)].text
                                                     : "");
    if (tokens_.holds(head, {"enum"})) {
      inventory_.aliases[name] = {.type =
                                      colon == head.end ? "int" : text_of({colon + 1, head.end})};
      for (const Declarator& each : list_of(tokens_.inside(head.end), {.type = "int"}))
        inventory_.constants[each.name] = each.value;
      return name;
    }
    const Span body = tokens_.inside(head.end);
    auto& fields = inventory_.structs[name];
    if (colon != head.end || tokens_.holds(body, {":", "virtual", "union"})) return name;
    fields.emplace();
    for (std::size_t at = index + 1; at < outline_.size() && outline_[at].head.first < body.end;
         ++at) {
      const Declaration& member = outline_[at];
      if (member.parent != index || member.parameters ||
          tokens_.holds(member.head, {"static", "using", "typedef"}))
        continue;
      for (Declarator& field : list_of(member.head)) fields->push_back(std::move(field));
    }
    return name;
  }

  Inventory inventory_;
  cxx::Tokens tokens_ = cxx::tokenize(*inventory_.text);
  std::vector<Declaration> outline_ = cxx::outline_of(tokens_);
};

}  // namespace

Inventory inventory_of(std::string_view text) { return Reader(text).run(); }

}  // namespace sil::init
