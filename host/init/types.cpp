#include "host/init/types.h"

#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string/predicate.hpp>

#include "common/cxx/tokens.h"
#include "host/suite/declaration.h"

namespace sil::init {
namespace {

// For aliases, constants and structs that lead to each other.
constexpr unsigned kMostSteps = 256;
constexpr std::int64_t kLongestExample = 256;

std::string bare(const std::string& type) {
  return type.find('<') == std::string::npos ? type.substr(type.rfind(':') + 1) : type;
}

// The last resort for a template's integer: one for a block or a tile is larger than others.
std::string likely_constant(const std::string& name, const Function& function) {
  const auto mentions = [&](const char* part) { return boost::icontains(name, part); };
  if (std::ranges::none_of(std::array{"block", "thread", "tile", "size"}, mentions)) return "4";
  return function.has({"threadIdx", ".", "y"}) ? "16" : "256";
}

std::string repeated(const std::string& item, std::int64_t count) {
  return fmt::format("[{}]", fmt::join(std::vector(count, item), ", "));
}

}  // namespace

std::optional<ElementType> element_type_of(const std::string& type) {
  if (!suite::is_built_in_type(type)) return std::nullopt;
  return suite::parse_field(type + " x", {}).declared.type;
}

Types::Types(const Inventory& inventory, const Function& function, std::vector<std::string> given)
    : inventory_(inventory),
      aliases_(inventory.aliases),
      constants_(inventory.constants),
      instance_(function.name) {
  constants_.insert({{"true", "1"}, {"false", "0"}});
  given.resize(function.template_parameters.size());
  for (const Declarator& parameter : function.template_parameters) {
    std::string argument = given[arguments_.size()];
    if (argument.empty()) argument = parameter.value;
    is_instance_guessed_ |= argument.empty();
    if (parameter.type == "class" || parameter.type == "typename") {
      if (argument.empty()) argument = "float";
      const bool is_earlier = aliases_.contains(argument) && !inventory.aliases.contains(argument);
      if (is_earlier) argument = aliases_.at(argument).type;
      aliases_[parameter.name] = {.type = argument};
    } else if (const std::vector<std::string>* names = enumerators_of(parameter)) {
      const auto is_meant = [&](const std::string& name) {
        return value_of(bare(name)) == value_of(bare(argument));
      };
      const auto found = std::ranges::find_if(*names, is_meant);
      argument = found != names->end() ? *found : names->front();
      constants_[parameter.name] = bare(argument);
    } else if (element_type_of(resolved(parameter).type)) {
      if (argument.empty()) argument = likely_constant(parameter.name, function);
      if (const std::optional<std::int64_t> number = value_of(argument))
        argument = parameter.type != "bool" ? std::to_string(*number)
                   : *number != 0           ? "true"
                                            : "false";
      constants_[parameter.name] = argument;
    } else {
      throw Undraftable("its template takes " + parameter.type);
    }
    arguments_.push_back(argument);
  }
  if (!arguments_.empty()) instance_ += fmt::format("<{}>", fmt::join(arguments_, ", "));
}

std::vector<Declarator> Types::fields_of(const std::string& type) const {
  const auto found = inventory_.structs.find(bare(type));
  if (found == inventory_.structs.end() || !found->second || suite::is_built_in_type(type))
    return {};
  std::vector<Declarator> fields = *found->second;
  for (Declarator& field : fields) field = resolved(field);
  return fields;
}

const std::vector<std::string>* Types::enumerators_of(const Declarator& written) const {
  const auto found = inventory_.enums.find(bare(written.type));
  const bool is_single = written.pointers == 0 && written.extents.empty();
  return found != inventory_.enums.end() && is_single ? &found->second : nullptr;
}

Declarator Types::resolved(Declarator declared) const {
  for (unsigned step = 0; step < kMostSteps && !suite::is_built_in_type(declared.type); ++step) {
    const auto alias = aliases_.find(bare(declared.type));
    if (alias == aliases_.end()) break;
    const Declarator& meant = alias->second;
    declared.type = meant.type;
    declared.is_const = meant.is_const || (declared.is_const && meant.pointers == 0);
    declared.pointers += meant.pointers;
    declared.extents.insert(declared.extents.end(), meant.extents.begin(), meant.extents.end());
  }
  for (std::string& extent : declared.extents) {
    const std::optional<std::int64_t> value = value_of(extent);
    extent = value > 0 ? std::to_string(*value) : "";
  }
  return declared;
}

std::string Types::expanded(const std::string& expression, unsigned& steps_left) const {
  std::string text;
  const cxx::Tokens tokens = cxx::tokenize(expression);
  for (const cxx::Token& token : tokens.code) {
    const auto constant = constants_.find(std::string(token.text));
    if (constant != constants_.end() && steps_left > 0) {
      text += "(" + expanded(constant->second, --steps_left) + ")";
    } else if (token.kind == cxx::Token::Kind::number) {
      text += token.text.substr(0, token.text.find_first_of("uUlL"));
    } else {
      text += token.text;
    }
  }
  return text;
}

std::optional<std::int64_t> Types::value_of(const std::string& expression) const {
  try {
    unsigned steps_left = kMostSteps;
    return suite::Expression(expanded(expression, steps_left),
                             suite::Expression::Arithmetic::integer, {})
        .integer({});
  } catch (const suite::Mistake&) {
    return std::nullopt;
  }
}

std::string Types::adopt(const std::string& type, Pointers pointers) {
  if (suite::is_built_in_type(type)) return type;
  DraftStruct draft{bare(type)};
  const auto is_it = [&](const DraftStruct& known) { return known.name == draft.name; };
  if (std::any_of(structs_.begin(), structs_.end(), is_it)) return draft.name;
  const std::vector<Declarator> fields = fields_of(type);
  if (fields.empty() || ++depth_ > kMostSteps)
    throw Undraftable(type + " is neither a number nor a plain struct that the source defines");
  for (const Declarator& field : fields) {
    const bool may_point = pointers == Pointers::allowed && field.extents.empty();
    if (field.pointers > (may_point ? 1U : 0U) || field.is_reference || field.name.empty() ||
        std::count(field.extents.begin(), field.extents.end(), "") > 0)
      throw Undraftable(fmt::format("{}::{} is a pointer, or has no plain size", type, field.name));
    draft.fields.push_back({.type = adopt(field.type) + std::string(field.pointers, '*'),
                            .name = field.name,
                            .dimensions = field.extents});
  }
  structs_.push_back(draft);
  return draft.name;
}

std::string Types::example_of(const std::string& type,
                              const std::map<std::string, std::string>& given) const {
  if (const std::optional<ElementType> element = element_type_of(type)) {
    const std::string one = element->scalar == Scalar::boolean ? "true"
                            : is_floating(element->scalar)     ? "1.5"
                                                               : "2";
    std::vector<std::string> lanes;
    lanes.reserve(given.size());
    for (const auto& [lane, value] : given) lanes.push_back(fmt::format("{} = {}", lane, value));
    if (!lanes.empty()) return fmt::format("{{ {} }}", fmt::join(lanes, ", "));
    return element->lanes == 1 ? one : repeated(one, element->lanes);
  }
  const auto is_it = [&](const DraftStruct& known) { return known.name == type; };
  std::vector<std::string> fields;
  for (const DraftArgument& field : std::find_if(structs_.begin(), structs_.end(), is_it)->fields) {
    if (field.type.ends_with('*')) continue;
    std::string value = given.contains(field.name) ? given.at(field.name) : example_of(field.type);
    for (auto size = field.dimensions.rbegin(); size != field.dimensions.rend(); ++size) {
      if (std::stoll(*size) > kLongestExample || value.size() > 4 * kLongestExample)
        throw Undraftable(type + " is too large to write out a value for it");
      value = repeated(value, std::stoll(*size));
    }
    fields.push_back(field.name + " = " + value);
  }
  return fmt::format("{{ {} }}", fmt::join(fields, ", "));
}

}  // namespace sil::init
