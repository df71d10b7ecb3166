// The walker's types, declarations and constants.
#include <algorithm>

#include "host/init/symbolic/walker.h"
#include "host/init/types.h"

namespace sil::init {
namespace {

bool is_type_keyword(const cxx::Token& token) {
  return is_specifier(token) || is_basic_type(token) || token.is({"const", "auto"});
}

}  // namespace

bool Walker::is_type_name(std::string_view name) const {
  if (const auto slot = slot_of(name)) return variables_[*slot].value.is_type;
  const std::string text(name);
  return name == "dim3" || inventory_.aliases.contains(text) || inventory_.structs.contains(text) ||
         element_type_of(text);
}

bool Walker::is_type(cxx::Span span) const {
  if (span.first >= span.end) return false;
  if (is_type_keyword(code()[span.first])) return !code().holds(span, {"("});
  if (code()[span.end - 1].is({"*", "&"})) return true;
  while (code()[span.first + 1] == "::") span.first += 2;
  return code()[span.first].is_word() && is_type_name(code()[span.first].text) &&
         (span.first + 1 == span.end || code().after(span.first + 1) == span.end) &&
         !code()[span.first + 1].is({"(", "{"});
}

bool Walker::is_declaration(cxx::Span span) const {
  std::size_t at = span.first;
  if (is_type_keyword(code()[at])) return true;
  if (!code()[at].is_word() || (slot_of(code()[at].text) && !is_type_name(code()[at].text)))
    return false;
  for (++at; at < span.end && code()[at].is({"::", "<"});)
    at = code()[at] == "::" ? at + 2 : code().after(at);
  while (at < span.end && code()[at].is({"*", "&", "const", "__restrict__"})) ++at;
  return at < span.end && code()[at].is_word();
}

ValueType Walker::type_in(cxx::Span span) { return type_of(declarator_of(code(), span)); }

ValueType Walker::type_of(const Declarator& declared) {
  const Effort effort(*this);
  const std::string name = plain_name_of(declared.type);
  ValueType type;
  if (const auto slot = slot_of(name); slot && variables_[*slot].value.is_type) {
    type = variables_[*slot].value.type;
  } else if (const auto known = types_.find(declared.type); known != types_.end()) {
    type = known->second;
  } else if (name != "auto") {
    // It is entered first, since a struct or an alias may lead back to itself.
    type = types_[declared.type] = {.name = declared.type, .bytes = name == "void" ? 1 : 4};
    const auto fields = inventory_.structs.find(name);
    if (const std::optional<ElementType> element = element_type_of(name)) {
      type = {name, ValueType::Kind::other, static_cast<std::int64_t>(element->bytes())};
      if (element->lanes == 1)
        type.kind = is_floating(element->scalar) ? ValueType::Kind::real : ValueType::Kind::integer;
    } else if (const auto alias = inventory_.aliases.find(name);
               alias != inventory_.aliases.end()) {
      type = type_of(alias->second);
    } else if (fields != inventory_.structs.end() && fields->second) {
      type.bytes = 0;
      std::int64_t alignment = 1;
      for (const Declarator& field : *fields->second) {
        ValueType own = type_of(field);
        if (field.extents.empty()) ++own.pointers;
        const std::int64_t unit = own.pointers > 1 ? 8 : std::min<std::int64_t>(own.bytes, 8);
        const Polynomial count = field.extents.empty() ? 1 : value_of_text(field.extents[0]).number;
        alignment = std::max(alignment, unit);
        type.bytes = (ceiling(type.bytes, unit) * unit + own.stride() * count).constant_term();
      }
      type.bytes = std::max<std::int64_t>(1, (type.bytes + alignment - 1) / alignment * alignment);
    }
    types_[declared.type] = type;
  }
  if (type.name.empty()) return type;
  type.pointers += declared.pointers + (declared.extents.empty() ? 0 : 1);
  for (std::size_t i = 1; i < declared.extents.size(); ++i)
    type.extents.push_back(value_of_text(declared.extents[i]).number);
  return type;
}

ValueType Walker::field_type(const ValueType& type, const std::string& field) {
  const auto found = inventory_.structs.find(plain_name_of(type.name));
  if (found != inventory_.structs.end() && found->second) {
    for (const Declarator& each : *found->second) {
      if (each.name == field) return type_of(each);
    }
  }
  const std::optional<ElementType> element = element_type_of(type.name);
  if (type.name == "dim3" || (element && !is_floating(element->scalar)))
    return integer_value({}).type;
  return element ? type_of({.type = "float"}) : ValueType();
}

void Walker::run_declaration(cxx::Span span) {
  const bool is_shared = code().holds(span, {"__shared__"});
  Declarator common;
  for (const cxx::Span item : code().items_of(span)) {
    std::size_t start = code().find(item, {"=", "(", "{", ":"});
    while (start < item.end && code()[start] == "(" &&
           (cxx::owns_parentheses(code()[start - 1]) || code()[start + 1] == "*") &&
           code().after(start) < item.end)
      start = code().find({code().after(start), item.end}, {"=", "(", "{", ":"});
    const Declarator declared = declarator_of(code(), {item.first, start}, common);
    common = {.type = declared.type};
    const ValueType type = type_of(declared);
    const cxx::Span initialiser{start + 1, item.end};
    const bool has_list = start < item.end && code()[start].is({"(", "{"});
    if (code()[span.first] == "typedef") {
      variables_.push_back({declared.name, {.type = type, .is_type = true}});
    } else if (is_shared && code().holds(span, {"extern"})) {
      Value memory = new_array("", type);
      memory.array = trace_.dynamic_shared = trace_.dynamic_shared.value_or(*memory.array);
      declare(declared.name, type, memory);
    } else if (!declared.extents.empty()) {
      const Polynomial count = value_of_text(declared.extents[0]).number;
      if (is_shared && trace_.tile.empty()) {
        trace_.tile = type.extents;
        trace_.tile.insert(trace_.tile.begin(), count);
      }
      if (start < item.end) value_in(has_list ? cxx::Span{start, item.end} : initialiser);
      declare(declared.name, type,
              goal_ == Goal::sites ? new_array("", type, count * type.stride()) : Value());
    } else if (has_list || (code()[start] == "=" && code()[start + 1] == "{")) {
      declare(declared.name, {},
              constructed(type, values_in(code().inside(has_list ? start : start + 1))));
    } else if (start == item.end) {
      variables_.push_back({declared.name, constructed(type, {})});
    } else if (Operand given = operand_in(initialiser); declared.is_reference && given.address) {
      variables_.push_back({declared.name, {}, std::move(given)});
    } else {
      declare(declared.name, type, load(given));
    }
  }
}

Value Walker::constructed(const ValueType& type, std::vector<Value> arguments) {
  Value value{.type = type};
  const std::string name = plain_name_of(type.name);
  const std::size_t open = type.name.find('<');
  const auto fields = inventory_.structs.find(name);
  if (arguments.size() == 1 && !arguments[0].fields.empty() && !inventory_.classes.contains(name))
    return arguments[0];
  if (name.ends_with("vector") && open != std::string::npos && type.pointers == 0) {
    const ValueType element =
        type_of({.type = type.name.substr(open + 1, type.name.size() - open - 2)});
    if (!arguments.empty() && arguments[0].array) return arguments[0];
    return new_array("", element,
                     arguments.empty() ? Polynomial() : arguments[0].number * element.bytes);
  }
  if (type.pointers > 0 || type.kind != ValueType::Kind::other || name.empty())
    return arguments.size() == 1 ? converted(arguments[0], type) : value;
  if (!arguments.empty() && member_call(value, name, arguments) && !value.fields.empty())
    return value;
  if (arguments.size() == 1 && !arguments[0].fields.empty()) return arguments[0];
  for (const Value& argument : arguments) {
    if (argument.array && (fields == inventory_.structs.end() || !fields->second))
      trace_.arrays[*argument.array].escapes = true;
  }
  if (name == "dim3") arguments.resize(3, integer_value(1));
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    std::string field;
    if (fields != inventory_.structs.end() && fields->second && i < fields->second->size()) {
      field = (*fields->second)[i].name;
    } else if (i < 4 && (name == "dim3" || element_type_of(name))) {
      field = std::string(1, "xyzw"[i]);
    }
    arguments[i].fields.clear();
    if (!field.empty()) value.fields[field] = converted(arguments[i], field_type(type, field));
  }
  return value;
}

// `scope` is what stands before `::`. Not known if the source has no such constant.
Value Walker::constant_named(const std::string& scope, const std::string& name,
                             const std::vector<Value>& scope_arguments) {
  const Effort effort(*this);
  if (const auto known = symbols_.find(scope + "::" + name); known != symbols_.end())
    return integer_value(known->second);
  const std::string owner = is_type_name(scope) ? type_of({.type = scope}).name : scope;
  const auto members = inventory_.classes.find(plain_name_of(owner));
  const bool is_member = members != inventory_.classes.end();
  const auto& constants = is_member ? members->second.constants : inventory_.constants;
  if (!constants.contains(name)) return {};
  const std::vector<Value> arguments = owner.find('<') == std::string::npos
                                           ? scope_arguments
                                           : value_of_text(owner).template_arguments;
  // The names in its value are not the current function's.
  const std::size_t outer = std::exchange(frame_.first_variable, variables_.size());
  for (std::size_t i = 0; is_member && i < arguments.size(); ++i) {
    if (i < members->second.template_parameters.size())
      variables_.push_back({members->second.template_parameters[i].name, arguments[i]});
  }
  Value value = value_of_text(constants.at(name));
  variables_.resize(std::exchange(frame_.first_variable, outer));
  if (!is_member && value.type.kind == ValueType::Kind::integer && value.number.is_known())
    value.number = symbols_[scope + "::" + name] = named(value, name).number;
  return value;
}

}  // namespace sil::init
