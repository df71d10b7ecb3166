// Values of `params` and `cases` that follow from other parameters.
#include <fmt/core.h>

#include "common/numbers/number_types.h"
#include "host/suite/sections.h"
#include "host/suite/words.h"
#include "host/vectors/number.h"

namespace sil::suite {
namespace {

bool names_something(const Node& node) {
  try {
    if (node.kind == Node::Kind::string) Expression(node.text, Expression::Arithmetic::real, {});
    return false;
  } catch (const Mistake& mistake) {
    return std::string_view(mistake.what()).starts_with("unknown name");
  }
}

void compile(Value::Formula& formula, const Test& test) {
  using enum Expression::Arithmetic;
  const bool has_fraction =
      formula.text.find('.') != std::string::npos || formula.text.find("sqrt") != std::string::npos;
  formula.expression =
      expression_of(formula.text, formula.is_real || has_fraction ? real : integer, test);
}

class FormulaSorter {
 public:
  explicit FormulaSorter(Test& test) : test_(test), states_(test.parameters.size()) {}

  void visit(std::size_t position) {
    const Parameter& parameter = test_.parameters[position];
    if (states_[position] == State::done) return;
    if (states_[position] == State::open)
      throw MistakeAt(parameter.line,
                      fmt::format("{} depends on itself", in_quotes(parameter.name)));
    states_[position] = State::open;
    bool is_derived = false;
    for (const Value& value : parameter.values) {
      for (const Value::Formula& formula : value.formulas) {
        is_derived = true;
        for (const std::size_t used : formula.expression.names_used()) visit(used);
      }
    }
    states_[position] = State::done;
    if (is_derived) test_.derived.push_back(position);
  }

 private:
  enum class State { unseen, open, done };

  Test& test_;
  std::vector<State> states_;
};

}  // namespace

std::string add_number(const Node& node, Scalar scalar, Value& value) {
  if (!names_something(node)) return vectors::text_of(value.numbers.emplace_back(number_in(node)));
  value.formulas.push_back(
      {value.numbers.size(), std::string(trimmed(node.text)), is_floating(scalar)});
  value.numbers.emplace_back();
  return value.formulas.back().text;
}

void complete_formulas(Test& test) {
  for (Parameter& parameter : test.parameters) {
    for (Value& value : parameter.values) {
      for (Value::Formula& formula : value.formulas)
        at_line(value.line, [&] { compile(formula, test); });
    }
  }
  FormulaSorter sorter(test);
  for (std::size_t position = 0; position < test.parameters.size(); ++position)
    sorter.visit(position);
}

}  // namespace sil::suite
