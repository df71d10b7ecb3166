#include "host/suite/enums.h"

#include <fmt/format.h>

#include "common/cxx/definitions.h"
#include "host/suite/declaration.h"
#include "host/suite/words.h"

namespace sil::suite {
namespace {

// As a suite's expressions spell it.
std::string without_suffixes(std::string_view text) {
  std::string plain;
  for (const cxx::Token& token : cxx::tokenize(text).code) {
    std::string_view word = token.is({"nullptr", "NULL", "__null"}) ? "0" : token.text;
    const bool is_hexadecimal = word.starts_with("0x") || word.starts_with("0X");
    if (token.kind == cxx::Token::Kind::number)
      word = word.substr(0, word.find_last_not_of(is_hexadecimal ? "uUlL" : "uUlLfF") + 1);
    plain.append(word).append(" ");
  }
  return plain;
}

std::optional<std::int64_t> enumerators_value(std::string_view text, const Enum& earlier) try {
  std::vector<std::string> names;
  std::vector<Number> values;
  for (const auto& [name, value] : earlier.values) {
    if (!value) continue;
    names.push_back(name);
    values.emplace_back(*value);
  }
  return Expression(without_suffixes(text), Expression::Arithmetic::integer, names).integer(values);
} catch (const Mistake&) {
  return std::nullopt;
}

}  // namespace

std::shared_ptr<const Enum> enum_of(const cxx::Enumeration& written) {
  const std::string type = written.underlying_type.empty() ? "int" : written.underlying_type;
  auto made =
      std::make_shared<Enum>(Enum{written.name, type.substr(type.starts_with("std::") ? 5 : 0)});
  if (!is_built_in_type(made->underlying_type)) {
    throw Mistake(fmt::format("the enum {} is made of {}; declare the argument as such an integer",
                              written.name, type));
  }
  std::optional<std::int64_t> last = -1;
  for (const auto& [name, text] : written.enumerators) {
    if (!text.empty()) {
      last = enumerators_value(text, *made);
    } else if (last) {
      last = *last < INT64_MAX ? std::optional(*last + 1) : std::nullopt;
    }
    made->values.emplace_back(name, last);
  }
  return made;
}

Value enumerator_in(const Node& node, const Enum& type) {
  const std::string_view name = cxx::last_part_of(trimmed(node.text));
  std::vector<std::string> names;
  for (const auto& [known, value] : type.values) {
    names.push_back(known);
    if (known != name) continue;
    if (!value)
      node.fail(fmt::format("the value of {} can't be worked out; give its number", name));
    return {known, {*value}, known, node.line};
  }
  node.fail(
      fmt::format("the enum {} has no {}{}", type.name, in_quotes(name), suggestion(name, names)));
}

std::optional<Number> value_of_literal(std::string_view text) {
  // C++ divides integers as integers.
  for (const auto arithmetic : {Expression::Arithmetic::integer, Expression::Arithmetic::real}) {
    try {
      return Expression(without_suffixes(text), arithmetic, {}).number({});
    } catch (const Mistake&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace sil::suite
