#include "host/init/outline.h"

#include <algorithm>

#include "host/source/tokens.h"

namespace sil::init {
namespace {

using source::Token;

constexpr unsigned kDeepestScope = 64;

// Of tokens, with `end` not included.
struct Span {
  std::size_t first = 0;
  std::size_t end = 0;
};

// These take parentheses, and say nothing of a type.
bool is_attribute(const Token& token) {
  return token.is({"__launch_bounds__", "__attribute__", "__align__", "alignas", "__declspec",
                   "__cluster_dims__", "__maxnreg__"});
}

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
  explicit Reader(std::string_view text) : tokens_(source::tokenize(text)) {}

  Outline run() && {
    read_scope({0, tokens_.code.size()}, "", 0);
    return std::move(outline_);
  }

 private:
  // The index after the token, or after the brackets that it opens.
  [[nodiscard]] std::size_t after(std::size_t at) const {
    return std::max({at, tokens_[at].partner, tokens_.template_end(at)}) + 1;
  }

  [[nodiscard]] std::size_t find(Span span, std::initializer_list<std::string_view> texts) const {
    while (span.first < span.end && !tokens_[span.first].is(texts)) span.first = after(span.first);
    return std::min(span.first, span.end);
  }

  [[nodiscard]] bool holds(Span span, std::initializer_list<std::string_view> texts) const {
    return find(span, texts) != span.end;
  }

  [[nodiscard]] Span inside(std::size_t open) const {
    return {open + 1, std::max(open + 1, after(open) - 1)};
  }

  [[nodiscard]] std::string text_of(Span span) const {
    std::string text;
    for (std::size_t at = span.first; at < span.end; ++at) {
      if (at > span.first && tokens_[at].is_word() && tokens_[at - 1].is_word()) text += ' ';
      text += tokens_[at].text;
    }
    return text;
  }

  [[nodiscard]] std::vector<Span> split(Span span, std::string_view separator) const {
    std::vector<Span> parts;
    while (span.first < span.end) {
      parts.push_back({span.first, find(span, {separator})});
      span.first = parts.back().end + 1;
    }
    return parts;
  }

  // `declared` has the type of an earlier name in the same list, if there is one.
  [[nodiscard]] Declarator declarator_of(Span span, Declarator declared = {}) const {
    const std::size_t end = find(span, {"=", "{"});
    if (tokens_[end].text == "=") declared.value = text_of({end + 1, span.end});
    for (std::size_t at = span.first; at < end; at = after(at)) {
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
        if (tokens_[at + 1].text != "[") declared.extents.push_back(text_of(inside(at)));
      } else if (token.text == "(" && tokens_[at + 1].text == "*" &&
                 tokens_[after(at)].text == "[") {
        declared.name = tokens_[token.partner - 1].is_word() ? tokens_[token.partner - 1].text : "";
        declared.extents.emplace_back();
      } else if (!is_specifier(token) && token.kind != Token::Kind::literal) {
        add_word({at, std::min(after(at), end)}, declared);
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
    for (const Span part : split(span, ",")) {
      list.push_back(declarator_of(part, shared));
      shared = {.type = list.back().type, .is_const = list.back().is_const};
    }
    return list;
  }

  [[nodiscard]] std::vector<Declarator> parameters_in(std::size_t open) const {
    std::vector<Declarator> parameters;
    if (text_of(inside(open)) == "void") return parameters;
    for (const Span part : split(inside(open), ",")) parameters.push_back(declarator_of(part));
    return parameters;
  }

  void read_scope(Span scope, const std::string& prefix, unsigned depth) {
    while (scope.first < scope.end && depth < kDeepestScope) {
      const Span head{scope.first, find(scope, {";", "{"})};
      scope.first = after(head.end);
      const bool has_body = head.end < scope.end && tokens_[head.end].text == "{";
      if (has_body && holds(head, {"namespace"})) {
        const std::string name = text_of({find(head, {"namespace"}) + 1, head.end});
        read_scope(inside(head.end), name.empty() ? prefix : prefix + name + "::", depth + 1);
      } else if (has_body && tokens_[head.end - 1].kind == Token::Kind::literal) {
        read_scope(inside(head.end), prefix, depth + 1);
      } else if (const std::size_t open = parameter_list_in(head); open != head.end) {
        if (has_body) read_function(head, open, prefix);
      } else {
        scope.first = find({head.end, scope.end}, {";"}) + 1;
        read_data(head, scope.first - 1);
      }
    }
  }

  [[nodiscard]] std::size_t parameter_list_in(Span head) const {
    const std::size_t end = find(head, {"="});
    for (std::size_t at = head.first; (at = find({at, end}, {"("})) < end; at = after(at)) {
      if (at > head.first && !is_attribute(tokens_[at - 1])) return at;
    }
    return head.end;
  }

  void read_function(Span head, std::size_t open, const std::string& prefix) {
    // Not a member, an operator or a specialisation.
    if (!tokens_[open - 1].is_word() || tokens_[open - 2].is({"::", "operator", "~"})) return;
    Function function{.name = prefix + std::string(tokens_[open - 1].text),
                      .is_kernel = holds(head, {"__global__"})};
    function.is_on_device = holds(head, {"__device__"});
    function.is_public = !function.is_kernel && !function.is_on_device && !holds(head, {"static"});
    if (tokens_[head.first].text == "template") {
      function.template_parameters = parameters_in(head.first + 1);
      head.first = after(head.first + 1);
    }
    function.result = declarator_of({head.first, open - 1});
    function.parameters = parameters_in(open);
    if (const std::size_t bound = find(head, {"__launch_bounds__"}); bound != head.end) {
      const Span bounds = inside(bound + 1);
      function.launch_bound = text_of({bounds.first, find(bounds, {","})});
    }
    const Span body = inside(head.end);
    for (std::size_t at = body.first; at < body.end; ++at)
      function.body.emplace_back(tokens_[at].text);
    outline_.functions.push_back(std::move(function));
  }

  // A type, an alias, a constant or a variable, up to its semicolon at `end`.
  void read_data(Span head, std::size_t end) {
    if (tokens_[head.first].text == "template") return;
    if (tokens_[head.first].text == "using") {
      if (tokens_[head.first + 2].text == "=")
        outline_.aliases[std::string(tokens_[head.first + 1].text)] =
            declarator_of({head.first + 3, end});
      return;
    }
    const bool defines_type =
        head.end < end && holds(head, {"struct", "class", "enum"}) && !holds(head, {"="});
    const std::vector<Declarator> names =
        defines_type ? list_of({after(head.end), end}, {.type = read_type(head, end)})
                     : list_of({head.first, end});
    for (const Declarator& each : names) {
      if (holds(head, {"typedef"})) {
        if (each.name != each.type) outline_.aliases[each.name] = each;
      } else if (holds(head, {"constexpr"}) || (each.is_const && !each.value.empty())) {
        outline_.constants[each.name] = each.value;
      } else if (holds(head, {"__constant__", "__device__"}) && each.value.empty()) {
        outline_.symbols.push_back(each);
      }
    }
  }

  // Returns its name.
  std::string read_type(Span head, std::size_t end) {
    const std::size_t colon = find(head, {":"});
    const Token& last = tokens_[colon - 1];
    const bool is_named = last.is_word() && !last.is({"struct", "class", "enum"});
    std::string name(is_named                ? last.text
                     : after(head.end) < end ? tokens_[after(head.end)].text
                                             : "");
    if (holds(head, {"enum"})) {
      outline_.aliases[name] = {.type = colon == head.end ? "int" : text_of({colon + 1, head.end})};
      for (const Declarator& each : list_of(inside(head.end), {.type = "int"}))
        outline_.constants[each.name] = each.value;
      return name;
    }
    const Span body = inside(head.end);
    auto& fields = outline_.structs[name];
    if (colon != head.end || holds(body, {":", "virtual", "union"})) return name;
    fields.emplace();
    for (std::size_t at = body.first; at < body.end;) {
      const Span member{at, find({at, body.end}, {";", "{"})};
      at = after(member.end);
      if (parameter_list_in(member) != member.end || holds(member, {"static", "using", "typedef"}))
        continue;
      for (Declarator& field : list_of(member)) fields->push_back(std::move(field));
    }
    return name;
  }

  source::Tokens tokens_;
  Outline outline_;
};

}  // namespace

bool Function::mentions(std::string_view word) const { return has({word}); }

bool Function::has(std::initializer_list<std::string_view> words) const {
  return std::search(body.begin(), body.end(), words.begin(), words.end()) != body.end();
}

Outline outline_of(std::string_view text) { return Reader(text).run(); }

}  // namespace sil::init
