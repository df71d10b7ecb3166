#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/suite/enums.h"
#include "host/suite/sections.h"
#include "host/suite/struct_values.h"
#include "host/suite/values.h"
#include "host/suite/words.h"
#include "host/vectors/number.h"

namespace sil::suite {
namespace {

constexpr std::size_t kMostParameters = 256;

Number constant(std::string_view text, const Node& node) {
  return at_line(node.line,
                 [&] { return Expression(text, Expression::Arithmetic::real, {}).number({}); });
}

Range range_in(const Node& node) {
  const std::string_view text = node.text;
  const auto end = [&](std::string_view part) {
    const bool present = !trimmed(part).empty() && !part.starts_with('.');
    const Number number = present ? constant(part, node) : Number(0.5);
    if (!vectors::holds(Scalar::i64, number)) {
      node.fail(in_quotes(text) + R"( is not a range of integers such as "1..4096")");
    }
    return static_cast<std::int64_t>(*vectors::as_whole(number));
  };
  const std::size_t dots = text.find("..");
  const Range range = {end(text.substr(0, dots)), end(text.substr(dots + 2))};
  if (range.first > range.last) node.fail(fmt::format("the range {} is empty", in_quotes(text)));
  return range;
}

Value number_value(const Node& node, Scalar scalar = Scalar::i64) {
  if (is_range(node)) node.fail(R"(a range stands alone in "params", not in a list or in "cases")");
  if (node.kind == Node::Kind::table)
    node.fail(in_quotes(node.key) + R"( is a table, but no struct of "args")");
  Value value{.line = node.line};
  value.text = add_number(node, scalar, value);
  value.setting = std::visit([](auto each) { return Setting(each); }, value.numbers[0]);
  if (node.kind == Node::Kind::boolean) value.setting = node.boolean();
  return value;
}

// [1, 2] or { x = 1, y = 2 }.
Value vector_value(const Node& node, const Declared& argument) {
  const unsigned lanes = argument.type.lanes;
  if (node.children.size() != lanes) {
    node.fail(fmt::format("{} needs a list of {} numbers", in_quotes(argument.declaration), lanes));
  }
  Value value{.line = node.line};
  std::vector<std::string> texts;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    const std::string field(1, "xyzw"[lane]);
    const Node* part = node.kind == Node::Kind::table ? node.find(field) : &node.children[lane];
    if (part == nullptr) node.fail(fmt::format("{} has no field {}", in_quotes(node.key), field));
    texts.push_back(add_number(*part, argument.type.scalar, value));
  }
  value.text = fmt::format("{{{}}}", fmt::join(texts, ", "));
  value.setting = value.text;
  return value;
}

Value define_value(const Node& node) {
  if (node.kind != Node::Kind::string) {
    if (!node.is_number() && node.kind != Node::Kind::boolean)
      node.fail_kind("a number or a string");
    if (!std::isfinite(vectors::as_double(node.value))) node.fail("a define must be finite");
    return number_value(node);
  }
  const std::string& text = node.string();
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7F; };
  if (std::any_of(text.begin(), text.end(), is_control) || trimmed(text).ends_with('\\')) {
    node.fail(fmt::format("the define {} must be one line of C++", node.key));
  }
  Value value = {text, {}, text, node.line};
  try {
    value.numbers = {Expression(text, Expression::Arithmetic::integer, {}).number({})};
  } catch (const Mistake&) {
    // It is only text, such as a type, and no expression may use it.
  }
  return value;
}

class Reader {
 public:
  explicit Reader(Test& test) : test_(test) {}

  void read_params(const Node& table) {
    for (const Node& node : table.table()) {
      if (const Declared* whole = struct_named(node.key)) {
        std::vector<Value>& values = add(node, Parameter::Kind::list).values;
        for (const Node& item : items_of(node)) {
          for (Value& value : struct_values(item, *whole, test_))
            values.push_back(std::move(value));
        }
        continue;
      }
      const Declared* vector = vector_named(node.key);
      if (is_range(node) && vector == nullptr) {
        add(node, Parameter::Kind::range).range = range_in(node);
        continue;
      }
      Parameter& parameter = add(node, Parameter::Kind::list);
      const bool one_vector = vector != nullptr && !items_of(node).front().is_compound();
      for (const Node& item : one_vector ? std::span(&node, 1) : items_of(node)) {
        parameter.values.push_back(value_in(item));
      }
    }
  }

  void read_cases(const Node& list) {
    if (list.kind != Node::Kind::list) list.fail_kind("a list of tables");
    const std::size_t first = test_.parameters.size();
    const Node& first_row = items_of(list).front();
    for (const Node& node : first_row.table()) add(node, Parameter::Kind::row);
    for (const Node& row : list.children) {
      for (const Node& node : row.table()) {
        if (first_row.find(node.key) == nullptr) fail_uneven(first_row, node.key);
      }
      for (Parameter& parameter : std::span(test_.parameters).subspan(first)) {
        const Node* node = row.find(parameter.name);
        if (node == nullptr) fail_uneven(row, parameter.name);
        parameter.values.push_back(value_in(*node));
      }
    }
  }

  void read_defines(const Node& table) {
    for (const Node& node : table.table()) {
      Parameter& parameter = add(node, Parameter::Kind::define);
      for (const Node& item : items_of(node)) parameter.values.push_back(define_value(item));
    }
  }

 private:
  [[noreturn]] static void fail_uneven(const Node& row, const std::string& name) {
    row.fail(fmt::format(R"(this table of "cases" lacks {}, which another has)", in_quotes(name)));
  }

  static std::span<const Node> items_of(const Node& node) {
    if (node.items().empty())
      node.fail(in_quotes(node.key) + " is an empty list, so no case is left");
    return node.items();
  }

  [[nodiscard]] const Declared* vector_named(std::string_view name) const {
    const Declared* argument = declared_named(test_, name);
    return argument != nullptr && argument->type.lanes > 1 ? argument : nullptr;
  }

  [[nodiscard]] const Declared* struct_named(std::string_view name) const {
    const Declared* argument = declared_named(test_, name);
    return argument != nullptr && argument->record ? argument : nullptr;
  }

  [[nodiscard]] Value value_in(const Node& node) const {
    if (const Declared* whole = struct_named(node.key)) {
      std::vector<Value> values = struct_values(node, *whole, test_);
      if (values.size() > 1) node.fail(R"(in "cases", each field has one value)");
      return std::move(values[0]);
    }
    if (const Declared* vector = vector_named(node.key)) return vector_value(node, *vector);
    const Declared* scalar = declared_named(test_, node.key);
    if (scalar == nullptr) return number_value(node);
    if (scalar->enumeration && node.kind == Node::Kind::string && !is_range(node))
      return enumerator_in(node, *scalar->enumeration);
    return number_value(node, scalar->type.scalar);
  }

  Parameter& add(const Node& node, Parameter::Kind kind) {
    if (!is_identifier(node.key)) node.fail(in_quotes(node.key) + " is not a C++ name");
    if (test_.parameters.size() == kMostParameters) {
      node.fail(fmt::format("more than {} parameters and defines", kMostParameters));
    }
    for (const Parameter& other : test_.parameters) {
      if (other.name != node.key) continue;
      node.fail(fmt::format("{} already has a value, on line {}", in_quotes(node.key), other.line));
    }
    const Declared* argument = declared_named(test_, node.key);
    if (argument != nullptr && argument->role != Role::value && kind != Parameter::Kind::define) {
      node.fail(fmt::format(R"({} is not a scalar; arrays get their contents from "inputs")",
                            in_quotes(argument->declaration)));
    }
    if (argument != nullptr && argument->is_null && kind != Parameter::Kind::define)
      node.fail(in_quotes(argument->declaration) + " takes no value");
    return test_.parameters.emplace_back(
        Parameter{.name = node.key, .kind = kind, .line = node.line});
  }

  Test& test_;
};

}  // namespace

void read_parameters(const Keys& keys, const Additions& additions, Test& test) {
  Reader reader(test);
  if (const Node* node = keys.find("params")) reader.read_params(*node);
  if (const Node* node = keys.find("cases")) reader.read_cases(*node);
  const Node* own = keys.find("defines");
  if (own != nullptr) reader.read_defines(*own);
  Node added;
  for (const auto& [name, value] : additions.defines) {
    if (own == nullptr || own->find(name) == nullptr)
      added.children.push_back({Node::Kind::string, name, test.line, value});
  }
  reader.read_defines(added);
}

std::vector<std::string> first_defines(const Keys& keys, const Additions& additions) {
  std::map<std::string, std::string> values = additions.defines;
  const Node* own = keys.find("defines");
  for (const Node& node : own != nullptr ? own->table() : std::span<const Node>()) {
    if (!node.items().empty()) values[node.key] = define_value(node.items().front()).text;
  }
  std::vector<std::string> defines;
  defines.reserve(values.size());
  for (const auto& [name, value] : values) defines.push_back(fmt::format("{}={}", name, value));
  return defines;
}

Number number_in(const Node& node) {
  if (node.kind == Node::Kind::string) return constant(node.text, node);
  if (!node.is_number() && node.kind != Node::Kind::boolean) node.fail_kind("a number");
  return node.value;
}

Expression expression_of(std::string_view text, Expression::Arithmetic arithmetic, const Test& test,
                         std::span<const std::string> more_names) {
  std::vector<std::string> names;
  names.reserve(test.parameters.size() + more_names.size());
  for (const Parameter& parameter : test.parameters) names.push_back(parameter.name);
  names.insert(names.end(), more_names.begin(), more_names.end());
  Expression expression(text, arithmetic, names);
  for (const std::size_t used : expression.names_used()) {
    if (used >= test.parameters.size()) continue;
    for (const Value& value : test.parameters[used].values) {
      if (value.numbers.size() == 1) continue;
      throw Mistake(fmt::format("{} is {}, which is not a number, in {}", names[used],
                                in_quotes(value.text), in_quotes(text)));
    }
  }
  return expression;
}

}  // namespace sil::suite
