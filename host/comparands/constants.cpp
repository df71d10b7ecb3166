#include "host/comparands/constants.h"

#include <cmath>
#include <cstdlib>

namespace sil::comparands {
namespace {
using Value = Constants::Value;

constexpr std::size_t kLongestList = 16;
constexpr int kDeepestExpression = 64;

std::optional<Value> literal_value(std::string_view literal) {
  std::string text(literal);
  std::erase_if(text, [](char c) { return c == '\'' || c == '_'; });
  char* end = nullptr;
  if (text.starts_with("0b")) return std::strtoull(text.c_str() + 2, &end, 2);
  const Value whole = std::strtoull(text.c_str(), &end, 0);
  if (std::string_view(end).find_first_not_of("uUlL") == std::string_view::npos) return whole;
  const double real = std::strtod(text.c_str(), &end);
  const std::string_view suffix = end;
  if (suffix == "f" || suffix == "F") return std::strtof(text.c_str(), nullptr);
  if (suffix.empty() || suffix == "l" || suffix == "L") return real;
  return std::nullopt;
}

// 0 for what is no operator of two numbers.
int precedence_of(const cxx::Token& token) {
  if (token == "@") return 5;
  if (token.is({"*", "/"})) return 4;
  if (token.is({"+", "-"})) return 3;
  if (token == "<<") return 2;
  return token == "|" ? 1 : 0;
}

// By multiplying, so that it is the same on every machine.
Value power_of(Value base, Value exponent) {
  if (exponent != std::trunc(exponent) || std::fabs(exponent) > 1100) return NAN;
  Value power = 1;
  for (int i = 0; i < std::fabs(exponent); ++i) power *= base;
  return exponent < 0 ? 1 / power : power;
}

Value result_of(Value left, std::string_view sign, Value right) {
  switch (sign[0]) {
    case '@': return power_of(left, right);
    case '*': return left * right;
    case '/': return left / right;
    case '+': return left + right;
    case '-': return left - right;
    case '<': return left * power_of(2, right);
    default: break;
  }
  if (!(left >= 0 && right >= 0 && left < 0x1p64L && right < 0x1p64L)) return NAN;
  return static_cast<std::uint64_t>(left) | static_cast<std::uint64_t>(right);
}

}  // namespace

std::vector<Value> Constants::values_of(cxx::Span expression) {
  const Values values = sum(expression, 1);
  return expression.first == expression.end ? values : Values();
}

Constants::Values Constants::sum(cxx::Span& rest, int least_precedence) {
  if (depth_ == kDeepestExpression) return {};
  ++depth_;
  Values values = term(rest);
  while (!values.empty() && rest.first < rest.end) {
    const cxx::Token& sign = program_.tokens()[rest.first];
    if (precedence_of(sign) < least_precedence) break;
    ++rest.first;
    const Values right = sum(rest, precedence_of(sign) + 1);
    if (right.size() != 1) values.clear();
    for (Value& value : values) value = result_of(value, sign.text, right[0]);
  }
  --depth_;
  return values;
}

Constants::Values Constants::term(cxx::Span& rest) {
  if (rest.first >= rest.end) return {};
  const cxx::Tokens& tokens = program_.tokens();
  const std::size_t at = rest.first;
  if (tokens[at].is_word()) return named(rest);
  rest.first = program_.after(at);
  if (tokens[at].is({"-", "+", "~"})) {
    Values values = sum(rest, 5);
    for (Value& value : values)
      value = tokens[at] == "+" ? value : tokens[at] == "-" ? -value : -value - 1;
    return values;
  }
  if (tokens[at].kind == cxx::Token::Kind::number) {
    const std::optional<Value> value = literal_value(tokens[at].text);
    return value ? Values{*value} : Values();
  }
  if (tokens[at].text.size() == 3 && tokens[at].text[0] == '\'')
    return {static_cast<Value>(tokens[at].text[1])};
  if (!tokens[at].is({"(", "[", "{"})) return {};
  Values values = listed(at);
  bool is_cast = values.empty() && tokens[at] == "(";
  for (std::size_t word = at + 1; is_cast && word + 1 < rest.first; ++word)
    is_cast = may_be_type(tokens[word]);
  return is_cast ? sum(rest, 5) : values;
}

Constants::Values Constants::named(cxx::Span& rest) {
  const cxx::Tokens& tokens = program_.tokens();
  while (rest.first + 2 < rest.end && tokens[rest.first + 1].is({".", "::", "->"})) rest.first += 2;
  const cxx::Token& word = tokens[rest.first++];
  const std::string_view name = word.text;
  if (word.is({"INFINITY", "HUGE_VAL", "HUGE_VALF", "CUDART_INF", "CUDART_INF_F", "inf", "Inf"}))
    return {INFINITY};
  if (rest.first < rest.end && program_.is_template_bracket(rest.first))
    rest.first = program_.after(rest.first);
  const std::size_t open = rest.first;
  if (open >= rest.end || !tokens[open].is({"(", "[", "{"})) return values_of(name);
  rest.first = program_.after(open);
  if (Values list = values_of(name); !list.empty() || tokens[open] == "[") return list;
  // Any function of one constant is taken for a conversion, as T(3) and np.float32(3) are.
  return may_be_type(word) && program_.items_in(open).size() == 1 ? listed(open) : Values();
}

// It stands for nothing, or for one other such word, as the parameter of a template does.
bool Constants::may_be_type(const cxx::Token& word) const {
  const auto is_free = [&](const cxx::Token& token) {
    return token.is_word() && !variables_.contains(token.text);
  };
  const Program::Meanings* meanings = program_.meanings_of(word.text);
  return is_free(word) &&
         (meanings == nullptr || std::ranges::all_of(meanings->expressions, [&](cxx::Span each) {
            const cxx::Token& last = program_.tokens()[each.end - 1];
            return is_free(last) && program_.meanings_of(last.text) == nullptr;
          }));
}

// MATLAB's lists need no commas.
Constants::Values Constants::listed(std::size_t open) {
  Values values;
  for (cxx::Span item : program_.items_in(open)) {
    do {
      const Values more = sum(item, 1);
      if (more.empty() || values.size() + more.size() > kLongestList) return {};
      values.insert(values.end(), more.begin(), more.end());
    } while (item.first < item.end);
  }
  return values;
}

Constants::Values Constants::values_of(std::string_view name) {
  // The empty entry ends a cycle.
  const auto [known, is_new] = known_.try_emplace(name);
  const Program::Meanings* meanings = program_.meanings_of(name);
  if (!is_new || meanings == nullptr || meanings->is_updated || variables_.contains(name))
    return known->second;
  Values values;
  for (const cxx::Span expression : meanings->expressions) {
    // It may be passed on under its own name.
    if (expression.end == expression.first + 1 && program_.tokens()[expression.first] == name)
      continue;
    const Values more = values_of(expression);
    if (more.empty()) return {};
    for (const Value value : more) {
      if (values.size() < kLongestList && std::ranges::count(values, value) == 0)
        values.push_back(value);
    }
  }
  return known->second = values;
}

}  // namespace sil::comparands
