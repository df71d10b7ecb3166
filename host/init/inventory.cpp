#include "host/init/inventory.h"

#include <algorithm>

#include "common/cxx/outline.h"

namespace sil::init {
namespace {

using cxx::Declaration;
using cxx::Span;
using cxx::Token;

class Reader {
 public:
  explicit Reader(std::string_view text) : inventory_{std::make_shared<std::string>(text)} {}

  Inventory run() && {
    // What lies within a type, or follows its body, is read together with the type.
    std::size_t unread = 0;
    for (std::size_t index = 0; index < outline_.size(); ++index) {
      const Declaration& each = outline_[index];
      if (each.parent && outline_[*each.parent].is_class) read_member(each);
      if (each.head.first < unread || opens_namespace(each)) continue;
      if (each.defines_function()) read_function(each);
      if (each.parameters) continue;
      const std::size_t scope_end =
          each.parent ? tokens_.inside(*outline_[*each.parent].body).end : tokens_.code.size();
      unread = tokens_.find({each.head.end, scope_end}, {";"});
      read_data(index, unread);
    }
    // The system's headers count as empty, but have these.
    for (const std::string type : {"char", "short", "int", "long"})
      inventory_.aliases.try_emplace("u" + type, Declarator{"unsigned " + type});
    return std::move(inventory_);
  }

 private:
  [[nodiscard]] std::string text_of(Span span) const { return compact_text(tokens_, span); }

  // "float a, *b".
  [[nodiscard]] std::vector<Declarator> list_of(Span span, Declarator shared = {}) const {
    std::vector<Declarator> list;
    for (const Span part : tokens_.items_of(span)) {
      list.push_back(declarator_of(tokens_, part, shared));
      shared = {.type = list.back().type, .is_const = list.back().is_const};
    }
    return list;
  }

  [[nodiscard]] std::vector<Declarator> parameters_in(std::size_t open) const {
    std::vector<Declarator> parameters;
    if (text_of(tokens_.inside(open)) == "void") return parameters;
    for (const Span part : tokens_.items_of(tokens_.inside(open)))
      parameters.push_back(declarator_of(tokens_, part));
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
    const std::string name =
        scope.is_class ? std::string(scope.name)
                       : text_of({tokens_.find(scope.head, {"namespace"}) + 1, scope.head.end});
    return namespaces_of(scope) + (name.empty() ? "" : name + "::");
  }

  void read_function(const Declaration& declaration) {
    Span head = declaration.head;
    const std::size_t open = *declaration.parameters;
    if (declaration.name == "operator") return;
    // A definition outside its class starts with the class's name.
    std::size_t name_at = open - 1;
    while (name_at > head.first && tokens_[name_at] != declaration.name) --name_at;
    const bool is_qualified = tokens_[name_at - 1] == "::";
    const std::string qualifier = is_qualified ? std::string(tokens_[name_at - 2].text) + "::" : "";
    const std::string scope = namespaces_of(declaration) + qualifier;
    const bool is_member =
        is_qualified || (declaration.parent && outline_[*declaration.parent].is_class);
    Function function{.name = scope + std::string(declaration.name),
                      .is_kernel = tokens_.holds(head, {"__global__"})};
    const cxx::LineMarker origin = tokens_.origin_of(open);
    function.file = origin.file;
    function.line = origin.line;
    function.is_static = tokens_.holds(head, {"static"});
    if (is_member && scope.size() > 2) function.owner = scope.substr(0, scope.size() - 2);
    function.is_on_device = tokens_.holds(head, {"__device__"});
    function.is_public = !function.is_kernel && !function.is_on_device && !function.is_static;
    if (tokens_[head.first].text == "template") {
      function.template_parameters = parameters_in(head.first + 1);
      head.first = tokens_.after(head.first + 1);
    }
    function.result = declarator_of(tokens_, {head.first, name_at - (is_qualified ? 2 : 0)});
    function.parameters = parameters_in(open);
    if (const std::size_t bound = tokens_.find(head, {"__launch_bounds__"}); bound != head.end) {
      const Span bounds = tokens_.inside(bound + 1);
      function.launch_bound = text_of({bounds.first, tokens_.find(bounds, {","})});
    }
    if (tokens_[tokens_.after(open)] == ":") {
      for (const Span item : tokens_.items_of({tokens_.after(open) + 1, head.end}))
        function.initialisers.emplace_back(tokens_[item.first].text,
                                           text_of(tokens_.inside(item.first + 1)));
    }
    const Span body = tokens_.inside(head.end);
    for (std::size_t at = body.first; at < body.end; ++at)
      function.body.code.emplace_back(tokens_[at]).partner -= body.first;
    const bool is_plain = !is_member && name_at == open - 1;
    if (is_plain) inventory_.by_name.emplace(declaration.name, inventory_.functions.size());
    (is_plain ? inventory_.functions : inventory_.members).push_back(std::move(function));
  }

  void read_member(Declaration member) {
    const Declaration& owner = outline_[*member.parent];
    const auto [entry, is_first] = inventory_.classes.try_emplace(std::string(owner.name));
    ClassMembers& members = entry->second;
    if (is_first && tokens_[owner.head.first] == "template")
      members.template_parameters = parameters_in(owner.head.first + 1);
    bool& is_public =
        is_public_.try_emplace(*member.parent, tokens_.holds(owner.head, {"struct"})).first->second;
    for (; tokens_[member.head.first + 1] == ":"; member.head.first += 2)
      is_public = tokens_[member.head.first] == "public";
    if (member.parameters && member.name == owner.name) {
      if (is_public && tokens_[*member.parameters - 2] != "~")
        members.constructors.push_back(parameters_in(*member.parameters));
    } else if (member.parameters) {
      if (is_public) members.public_functions.emplace(member.name);
    } else if (tokens_.holds(member.head, {"static"})) {
      for (const Declarator& each : list_of(member.head)) members.constants[each.name] = each.value;
    }
    if (member.defines_function()) read_function(member);
  }

  // A type, an alias, a constant or a variable, up to its semicolon at `end`.
  void read_data(std::size_t index, std::size_t end) {
    const Span head = outline_[index].head;
    if (tokens_[head.first].text == "template") return;
    if (tokens_[head.first].text == "using") {
      if (tokens_[head.first + 2].text == "=")
        inventory_.aliases[std::string(tokens_[head.first + 1].text)] =
            declarator_of(tokens_, {head.first + 3, end});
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
      const std::string scope =
          namespaces_of(outline_[index]) + (tokens_.holds(head, {"class"}) ? name + "::" : "");
      std::string next = "0";
      for (const Declarator& each : list_of(tokens_.inside(head.end), {.type = "int"})) {
        inventory_.constants[each.name] = each.value.empty() ? next : each.value;
        inventory_.enums[name].push_back(scope + each.name);
        next = each.name + "+1";
      }
      return name;
    }
    const Span body = tokens_.inside(head.end);
    auto& fields = inventory_.structs[name];
    if (colon != head.end || tokens_.holds(body, {"private", "protected", "virtual", "union"}) ||
        (tokens_.holds(head, {"class"}) && tokens_[body.first] != "public"))
      return name;
    fields.emplace();
    for (std::size_t at = index + 1; at < outline_.size() && outline_[at].head.first < body.end;
         ++at) {
      const Declaration& member = outline_[at];
      if (member.parent != index || member.parameters ||
          tokens_.holds(member.head, {"static", "using", "typedef"}))
        continue;
      const Span own{member.head.first + (tokens_[member.head.first] == "public" ? 2 : 0),
                     member.head.end};
      // A bit-field has no address.
      if (tokens_.holds(own, {":"})) {
        fields.reset();
        break;
      }
      for (Declarator& field : list_of(own)) fields->push_back(std::move(field));
    }
    return name;
  }

  Inventory inventory_;
  cxx::Tokens tokens_ = cxx::tokenize(*inventory_.text);
  std::vector<Declaration> outline_ = cxx::outline_of(tokens_);
  // For each class in the outline, whether its latest member is.
  std::map<std::size_t, bool> is_public_;
};

}  // namespace

Inventory inventory_of(std::string_view text) { return Reader(text).run(); }

}  // namespace sil::init
