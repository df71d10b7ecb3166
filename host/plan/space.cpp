#include "host/plan/space.h"

#include <fmt/core.h>

#include "host/suite/words.h"
#include "host/support/input_error.h"
#include "host/vectors/number.h"
#include "host/vectors/random.h"

namespace sil::plan {

using suite::Parameter;

void fail_too_many_cases(const suite::Test& test) {
  throw InputError(fmt::format("{}:{}: test {} has more than 1,000,000 cases; shorten its lists",
                               test.suite, test.line, suite::in_quotes(test.name)));
}

std::uint64_t hash_of(std::string_view text) {
  std::uint64_t hash = text.size();
  for (std::size_t start = 0; start < text.size(); start += 8) {
    std::uint64_t word = 0;
    for (const unsigned char c : text.substr(start, 8)) word = word << 8 | c;
    hash = vectors::mix(hash, word);
  }
  return hash;
}

void Point::fail(unsigned line, std::string_view cause) const {
  std::string context = "test " + suite::in_quotes(test_->name);
  for (std::size_t i = 0; i < values_.size(); ++i) {
    context +=
        fmt::format(", {} = {}", test_->parameters[i].name,
                    values_[i] != nullptr ? values_[i]->text : vectors::text_of(numbers_[i]));
  }
  throw InputError(fmt::format("{}:{}: {} ({})", test_->suite, line, cause, context));
}

Number Point::number(const suite::Expression& expression, unsigned line) const {
  try {
    return expression.number(numbers_);
  } catch (const suite::Mistake& mistake) {
    fail(line, mistake.what());
  }
}

std::vector<Number> Point::numbers_of(const suite::Value& value) const {
  std::vector<Number> all = value.numbers;
  for (const suite::Value::Formula& formula : value.formulas)
    all[formula.position] = number(formula.expression, value.line);
  return all;
}

// A formula may have no value at a point that `where` then rejects.
void Point::derive() {
  for (const std::size_t parameter : test_->derived) {
    const suite::Value& value = *values_[parameter];
    if (value.formulas.empty() || value.numbers.size() != 1) continue;
    try {
      numbers_[parameter] = value.formulas[0].expression.number(numbers_);
    } catch (const suite::Mistake&) {
      numbers_[parameter] = {};
    }
  }
}

Space::Space(const suite::Test& test)
    : test_(test),
      name_hash_(hash_of(test.name)),
      parameters_(test.parameters.size()),
      arguments_(test.arguments.size()),
      rounding_(test.parameters.size()) {
  // From the digit that changes fastest: inputs, the last list, ..., `cases`, defines.
  for (std::size_t i = test.arguments.size(); i-- > 0;) {
    const suite::Argument& argument = test.arguments[i];
    for (const suite::Source& source : argument.inputs) {
      arguments_[i].hashes.push_back(hash_of(argument.name + "=" + source.text));
    }
    if (!argument.inputs.empty()) arguments_[i].stride = next_stride(argument.inputs.size());
  }
  for (const auto kind : {Parameter::Kind::list, Parameter::Kind::row, Parameter::Kind::define}) {
    per_build_ = combinations_;
    std::size_t stride = 0;
    for (std::size_t i = test.parameters.size(); i-- > 0;) {
      const Parameter& parameter = test.parameters[i];
      if (parameter.kind != kind) continue;
      if (kind != Parameter::Kind::row || stride == 0)
        stride = next_stride(parameter.values.size());
      parameters_[i].stride = stride;
      for (const suite::Value& value : parameter.values) {
        parameters_[i].hashes.push_back(hash_of(parameter.name + "=" + value.text));
      }
    }
  }
  // Each choice of defines is planned by itself.
  for (; !lists_.empty() && lists_.back().stride >= per_build_; lists_.pop_back())
    listed_values_ -= lists_.back().length;
  for (std::size_t i = 0; i < test.parameters.size(); ++i) {
    if (test.parameters[i].kind == Parameter::Kind::range) ranges_.push_back(i);
    if (test.parameters[i].kind == Parameter::Kind::measured) {
      parameters_[i].stride = arguments_[test.parameters[i].argument].stride;
      for (const suite::Value& value : test.parameters[i].values) {
        parameters_[i].hashes.push_back(hash_of(test.parameters[i].name + "=" + value.text));
      }
    }
    for (const suite::Argument& argument : test.arguments) {
      if (argument.role == suite::Role::value && argument.name == test.parameters[i].name &&
          is_floating(argument.type.scalar)) {
        rounding_[i] = argument.type.scalar;
      }
    }
  }
}

std::size_t Space::next_stride(std::size_t choices) {
  const std::size_t stride = combinations_;
  combinations_ *= choices;
  if (choices > 1) {
    lists_.push_back({stride, choices, listed_values_});
    listed_values_ += choices;
  }
  if (combinations_ > kMostCases) fail_too_many_cases(test_);
  return stride;
}

Point Space::point(std::size_t combination) const {
  Point point;
  point.test_ = &test_;
  point.combination_ = combination;
  point.numbers_.resize(parameters_.size());
  point.values_.resize(parameters_.size());
  point.sources_.resize(arguments_.size());
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const Parameter& parameter = test_.parameters[i];
    if (parameter.kind == Parameter::Kind::range) {
      point.numbers_[i] = parameter.range.first;
      continue;
    }
    const suite::Value& value = parameter.values[parameters_[i].choice(combination)];
    point.values_[i] = &value;
    if (value.numbers.size() != 1) continue;
    point.numbers_[i] =
        rounding_[i] ? vectors::rounded(value.numbers[0], *rounding_[i]) : value.numbers[0];
  }
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (arguments_[i].hashes.empty()) continue;
    point.sources_[i] = &test_.arguments[i].inputs[arguments_[i].choice(combination)];
  }
  point.derive();
  return point;
}

Point Space::point(const Coordinates& coordinates) const {
  Point result = point(coordinates.combination);
  for (std::size_t i = 0; i < ranges_.size(); ++i)
    result.set(ranges_[i], coordinates.range_values.at(i));
  return result;
}

// Sums, so that the order of the keys in the suite does not matter.
std::uint64_t Space::hash_of_parameters(std::size_t combination) const {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const Axis& axis = parameters_[i];
    if (!axis.hashes.empty() && test_.parameters[i].kind != Parameter::Kind::define) {
      sum += axis.hashes[axis.choice(combination)];
    }
  }
  return vectors::mix(name_hash_, sum);
}

std::uint64_t Space::hash_of_all(std::size_t combination) const {
  std::uint64_t sum = 0;
  for (const std::vector<Axis>* axes : {&parameters_, &arguments_}) {
    for (const Axis& axis : *axes) {
      if (!axis.hashes.empty()) sum += axis.hashes[axis.choice(combination)];
    }
  }
  return vectors::mix(name_hash_, sum);
}

}  // namespace sil::plan
