#include "host/init/types.h"

#include <fmt/format.h>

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

std::string repeated(const std::string& item, std::int64_t count) {
  return fmt::format("[{}]", fmt::join(std::vector(count, item), ", "));
}

}  // namespace

std::optional<ElementType> element_type_of(const std::string& type) {
  if (!suite::is_built_in_type(type)) return std::nullopt;
  return suite::parse_field(type + " x", {}).declared.type;
}

Types::Types(const Inventory& inventory, const Function& function)
    : inventory_(inventory),
      aliases_(inventory.aliases),
      constants_(inventory.constants),
      instance_(function.name) {
  std::vector<std::string> arguments;
  for (const Declarator& parameter : function.template_parameters) {
    std::string argument = parameter.value;
    if (parameter.type == "class" || parameter.type == "typename") {
      if (argument.empty()) argument = "float";
      aliases_[parameter.name] = {.type = argument};
    } else if (element_type_of(resolved(parameter).type)) {
      if (argument.empty())
        argument = parameter.type == "bool"                ? "true"
                   : function.has({"threadIdx", ".", "y"}) ? "16"
                                                           : "256";
      constants_[parameter.name] = argument;
    } else {
      throw Undraftable("its template takes " + parameter.type);
    }
    const bool is_earlier = aliases_.contains(argument) && !inventory.aliases.contains(argument);
    arguments.push_back(is_earlier ? aliases_.at(argument).type : argument);
  }
  if (!arguments.empty()) instance_ += fmt::format("<{}>", fmt::join(arguments, ", "));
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

std::string Types::adopt(const std::string& type) {
  if (suite::is_built_in_type(type)) return type;
  DraftStruct draft{bare(type)};
  const auto is_it = [&](const DraftStruct& known) { return known.name == draft.name; };
  if (std::any_of(structs_.begin(), structs_.end(), is_it)) return draft.name;
  const auto found = inventory_.structs.find(draft.name);
  if (found == inventory_.structs.end() || !found->second || found->second->empty() ||
      ++depth_ > kMostSteps)
    throw Undraftable(type + " is neither a number nor a plain struct that the source defines");
  for (const Declarator& written : *found->second) {
    const Declarator field = resolved(written);
    if (field.pointers > 0 || field.is_reference || field.name.empty() ||
        std::count(field.extents.begin(), field.extents.end(), "") > 0)
      throw Undraftable(fmt::format("{}::{} is a pointer, or has no plain size", type, field.name));
    draft.fields.push_back(
        {.type = adopt(field.type), .name = field.name, .dimensions = field.extents});
  }
  structs_.push_back(draft);
  return draft.name;
}

std::string Types::example_of(const std::string& type) const {
  if (const std::optional<ElementType> element = element_type_of(type)) {
    const std::string one = element->scalar == Scalar::boolean ? "true"
                            : is_floating(element->scalar)     ? "1.5"
                                                               : "2";
    return element->lanes == 1 ? one : repeated(one, element->lanes);
  }
  const auto is_it = [&](const DraftStruct& known) { return known.name == type; };
  std::vector<std::string> fields;
  for (const DraftArgument& field : std::find_if(structs_.begin(), structs_.end(), is_it)->fields) {
    std::string value = example_of(field.type);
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
