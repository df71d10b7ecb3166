#include "host/suite/expression.h"

#include <gmock/gmock.h>

#include <random>

namespace sil::suite {
namespace {

using ::testing::HasSubstr;
using Arithmetic = Expression::Arithmetic;

const std::vector<std::string> kNames = {"n", "zero", "half"};
const std::vector<Number> kValues = {std::int64_t{10}, std::int64_t{0}, 0.5};

std::int64_t integer(std::string_view text) {
  return Expression(text, Arithmetic::integer, kNames).integer(kValues);
}
Number real(std::string_view text) {
  return Expression(text, Arithmetic::real, kNames).number(kValues);
}

std::string mistake_in(std::string_view text) {
  try {
    return std::to_string(integer(text));
  } catch (const Mistake& mistake) {
    return mistake.what();
  }
}

TEST(Expression, HasThePrecedenceOfC) {
  EXPECT_EQ(integer("1 + 2 * 3"), 7);
  EXPECT_EQ(integer("n - 3 - 2"), 5);
  EXPECT_EQ(integer("100 / n / 5"), 2);
  EXPECT_EQ(integer("1 << 2 + 1"), 8);
  EXPECT_EQ(integer("1 < 1 << 1"), 1);
  EXPECT_EQ(integer("2 == 2 < 3"), 0);
  EXPECT_EQ(integer("6 & 2 == 2"), 0);
  EXPECT_EQ(integer("1 | 2 ^ 3 & 5"), 3);
  EXPECT_EQ(integer("1 || 0 && 0"), 1);
  EXPECT_EQ(integer("!n + -(-2) + ~0 + 0x10"), 17);
  EXPECT_EQ(integer("-7 / 2 * 10 + -7 % 2"), -31);
}

TEST(Expression, HasFunctions) {
  EXPECT_EQ(integer("ceil_div(n, 4)"), 3);
  EXPECT_EQ(integer("ceil_div(n, 5)"), 2);
  EXPECT_EQ(integer("ceil_div(-n, 4)"), -2);
  EXPECT_EQ(integer("ceil_div(9223372036854775807, 2)"), std::int64_t{1} << 62);
  EXPECT_EQ(integer("min(n, 4, 7) + max(n, 4)"), 14);
}

TEST(Expression, ShortCircuits) {
  EXPECT_EQ(integer("zero != 0 && n / zero > 1"), 0);
  EXPECT_EQ(integer("zero == 0 || n / zero > 1"), 1);
}

TEST(Expression, NamesWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> examples = {
      {"n / zero", "division by zero"},
      {"n % zero", "division by zero"},
      {"ceil_div(n, 0)", "division by zero"},
      {"9223372036854775807 + 1", "overflow"},
      {"(-9223372036854775807 - 1) / -1", "overflow"},
      {"1 << 63", "overflow"},
      {"1 << 64", "a shift by 64"},
      {"1 >> -1", "a shift by -1"},
      {"9223372036854775808", "not a 64-bit integer"},
      {"2.5", "not a 64-bit integer"},
      {"half * 2", "half is not a 64-bit integer"},
      {"010", "octal"},
      {"N", R"(unknown name "N" in "N"; did you mean "n"?)"},
      {"ceildiv(n, 2)", R"(did you mean "ceil_div"?)"},
      {"min(n)", "two arguments"},
      {"(n", "is missing"},
      {"", "is missing"},
      {"n = 3", "unexpected"},
      {std::string(100, '(') + "1" + std::string(100, ')'), "nesting deeper"},
      {std::string(900, '-') + "1", "nesting deeper"},
      {std::string(1000000, '('), "more than 1000 characters"},
  };
  for (const auto& [text, cause] : examples) EXPECT_THAT(mistake_in(text), HasSubstr(cause));
}

TEST(Expression, RealArithmeticKeepsFractionsAndWholeNumbers) {
  EXPECT_EQ(real("n / 4"), Number(2.5));
  EXPECT_EQ(real("1e-19"), Number(1e-19));
  EXPECT_EQ(real("-.5 * half + 1"), Number(0.75));
  EXPECT_EQ(real("(1 << 63) + 1"), Number(std::uint64_t{INT64_MAX} + 2));
  EXPECT_EQ(real("18446744073709551615 - 1"), Number(UINT64_MAX - 1));
  EXPECT_EQ(real("-9223372036854775808"), Number(INT64_MIN));
  EXPECT_THROW(real("half % 2"), Mistake);
}

TEST(Expression, SplitsIntoConditions) {
  std::vector<std::int64_t> values;
  for (const Expression& each :
       Expression("n + 1 && (-n && (zero || 0)) && min(n, 3)", Arithmetic::integer, kNames)
           .conditions()) {
    values.push_back(each.integer(kValues));
  }
  EXPECT_THAT(values, ::testing::ElementsAre(11, -10, 0, 3));
}

TEST(Expression, RandomTextIsEvaluatedOrRefused) {
  const std::vector<std::string> tokens = {
      "n",     "zero", "half", "1", "63",   "9223372036854775807",
      "1e308", "(",    ")",    ",", "min(", "ceil_div(",
      "+",     "-",    "*",    "/", "%",    "<<",
      ">>",    "&&",   "!",    "<", " ",    ".",
      "\xff"};
  std::mt19937 random(1);
  int evaluated = 0;
  for (int i = 0; i < 20000; ++i) {
    std::string text;
    for (unsigned count = 1 + random() % 6; count > 0; --count)
      text += tokens[random() % tokens.size()];
    try {
      const Number value = i % 2 == 0 ? integer(text) : real(text);
      if (text.find('/') == std::string::npos && i % 2 == 0) {
        EXPECT_EQ(real(text).index() == 0 ? real(text) : value, value) << text;
      }
      ++evaluated;
    } catch (const Mistake& mistake) {
      EXPECT_THAT(mistake.what(), ::testing::AnyOf(HasSubstr(" in \""), HasSubstr("not ASCII")));
    }
  }
  EXPECT_GT(evaluated, 1000);
}

}  // namespace
}  // namespace sil::suite
