#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "host/suite/operation.h"
#include "host/suite/words.h"
#include "host/vectors/number.h"

namespace sil::suite {
namespace {

using Operation = Expression::Operation;

// These bound the recursion of parsing and of evaluation.
constexpr std::size_t kLongestText = 1000;
constexpr int kDeepest = 64;

struct Infix {
  std::string_view spelling;
  int precedence;
  Operation operation;
};

// A spelling comes before those that it starts with.
constexpr std::array<Infix, 18> kInfixes = {{
    {"||", 1, Operation::logical_or},
    {"&&", 2, Operation::logical_and},
    {"|", 3, Operation::bit_or},
    {"^", 4, Operation::bit_xor},
    {"&", 5, Operation::bit_and},
    {"==", 6, Operation::equal},
    {"!=", 6, Operation::not_equal},
    {"<<", 8, Operation::shift_left},
    {">>", 8, Operation::shift_right},
    {"<=", 7, Operation::less_equal},
    {">=", 7, Operation::greater_equal},
    {"<", 7, Operation::less},
    {">", 7, Operation::greater},
    {"+", 9, Operation::add},
    {"-", 9, Operation::subtract},
    {"*", 10, Operation::multiply},
    {"/", 10, Operation::divide},
    {"%", 10, Operation::remainder},
}};

template <class T, class... Base>
bool read_all(std::string_view text, T& value, Base... base) {
  const char* end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, value, base...);
  return result.ec == std::errc() && result.ptr == end;
}

class Parser {
 public:
  Parser(std::string_view text, Expression::Arithmetic arithmetic,
         std::span<const std::string> names)
      : text_(text),
        rest_(text),
        real_(arithmetic == Expression::Arithmetic::real),
        names_(names) {}

  std::vector<Expression::Node> parse() {
    if (text_.size() > kLongestText) fail(fmt::format("more than {} characters", kLongestText));
    require_ascii(text_);
    infix(1, 0);
    if (!trimmed(rest_).empty()) fail("unexpected " + in_quotes(trimmed(rest_)));
    return std::move(nodes_);
  }

 private:
  [[noreturn]] void fail(const std::string& cause, const std::string& advice = "") const {
    throw Mistake(fmt::format("{} in {}{}", cause, in_quotes(text_), advice));
  }

  bool take(std::string_view token) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string_view take_first(std::size_t length) {
    const std::string_view word = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return word;
  }

  std::size_t add(Expression::Node node) {
    nodes_.push_back(std::move(node));
    return nodes_.size() - 1;
  }

  std::size_t add_literal(Number value) { return add({Operation::literal, 0, 0, value}); }

  std::size_t infix(int least_precedence, int depth) {
    std::size_t left = operand(depth);
    while (true) {
      rest_ = trimmed(rest_);
      const auto* found = std::find_if(kInfixes.begin(), kInfixes.end(), [&](const Infix& each) {
        return rest_.starts_with(each.spelling);
      });
      if (found == kInfixes.end() || found->precedence < least_precedence) return left;
      take(found->spelling);
      const std::size_t right = infix(found->precedence + 1, depth);
      left = add({found->operation, left, right});
    }
  }

  std::size_t operand(int depth) {
    if (depth > kDeepest) fail(fmt::format("nesting deeper than {}", kDeepest));
    if (take("+")) return operand(depth + 1);
    if (take("-")) return prefix(Operation::negate, depth);
    if (take("!")) return prefix(Operation::logical_not, depth);
    if (take("~")) return prefix(Operation::complement, depth);
    if (take("(")) {
      const std::size_t inner = infix(1, depth + 1);
      if (!take(")")) fail("a \")\" is missing");
      return inner;
    }
    if (rest_.empty()) fail("a number or a name is missing");
    if (is_digit(rest_[0]) || rest_[0] == '.') return number();
    const std::string_view word =
        take_first(std::find_if_not(rest_.begin(), rest_.end(), is_word_character) - rest_.begin());
    if (word.empty()) fail("unexpected " + in_quotes(rest_));
    return take("(") ? call(word, depth) : name(word);
  }

  std::size_t prefix(Operation operation, int depth) {
    const std::size_t inner = operand(depth + 1);
    return add({operation, inner, inner});
  }

  std::size_t number() {
    const bool hexadecimal = rest_.starts_with("0x") || rest_.starts_with("0X");
    const auto continues = [&](std::size_t i) {
      const bool exponent_sign =
          !hexadecimal && (rest_[i] == '-' || rest_[i] == '+') && (rest_[i - 1] | ' ') == 'e';
      return is_word_character(rest_[i]) || rest_[i] == '.' || exponent_sign;
    };
    std::size_t length = 1;
    while (length < rest_.size() && continues(length)) ++length;
    const std::string_view word = take_first(length);

    std::uint64_t whole = 0;
    if (hexadecimal ? read_all(word.substr(2), whole, 16) : read_all(word, whole)) {
      if (!hexadecimal && word.size() > 1 && word[0] == '0') {
        fail(in_quotes(word) + " could be octal or decimal", "; drop the leading zero");
      }
      if (real_ || whole <= INT64_MAX) return add_literal(vectors::number_of(whole));
    }
    if (!real_) fail(in_quotes(word) + " is not a 64-bit integer");
    double real = 0;
    if (!read_all(word, real)) fail(in_quotes(word) + " is not a number");
    return add_literal(real);
  }

  std::size_t name(std::string_view word) {
    const auto found = std::find(names_.begin(), names_.end(), word);
    if (found != names_.end()) {
      return add(
          {Operation::name, static_cast<std::size_t>(found - names_.begin()), 0, {}, *found});
    }
    if (word == "true" || word == "false") return add_literal(std::int64_t{word == "true"});
    if (real_ && word == "nan") return add_literal(std::numeric_limits<double>::quiet_NaN());
    if (real_ && word == "inf") return add_literal(std::numeric_limits<double>::infinity());
    fail("unknown name " + in_quotes(word), suggestion(word, names_));
  }

  std::size_t call(std::string_view word, int depth) {
    static const std::array<std::string, 3> kNames = {"ceil_div", "min", "max"};
    static constexpr std::array kOperations = {Operation::ceil_div, Operation::min, Operation::max};
    if (word == "sqrt" && real_) {
      const std::size_t inner = infix(1, depth + 1);
      if (!take(")")) fail("a \")\" is missing");
      return add({Operation::square_root, inner, inner});
    }
    const auto* found = std::find(kNames.begin(), kNames.end(), word);
    if (found == kNames.end())
      fail("unknown function " + in_quotes(word), suggestion(word, kNames));
    const Operation operation = kOperations.at(found - kNames.begin());

    std::size_t left = infix(1, depth + 1);
    int count = 1;
    for (; take(","); ++count) {
      const std::size_t right = infix(1, depth + 1);
      left = add({operation, left, right});
    }
    if (!take(")")) fail("a \")\" is missing");
    if (count < 2 || (count > 2 && operation == Operation::ceil_div)) {
      fail(fmt::format("{} needs two arguments", word));
    }
    return left;
  }

  std::string_view text_;
  std::string_view rest_;
  bool real_;
  std::span<const std::string> names_;
  std::vector<Expression::Node> nodes_;
};

}  // namespace

std::vector<Expression::Node> parse_expression(std::string_view text,
                                               Expression::Arithmetic arithmetic,
                                               std::span<const std::string> names) {
  return Parser(text, arithmetic, names).parse();
}

}  // namespace sil::suite
