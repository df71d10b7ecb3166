// The derived allowance, with a reference that is a function of this process.
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "host/examine/inputs.h"
#include "host/plan/plan.h"
#include "host/verdict/output_judge.h"
#include "tests/unit/suite/suite_folder.h"

namespace sil::verdict {
namespace {

using Numbers = std::vector<double>;
using Function = std::function<Numbers(const Numbers&)>;

constexpr double kRoundoff = 0x1p-24;

// One case of a test with the arguments n, x and y, whose reference computes in double.
class OneCase : public Model {
 public:
  OneCase(const std::string& keys, Function reference)
      : test_(folder_.test(keys)),
        planned_(plan::cases_of(test_, 0).at(0)),
        reference_(std::move(reference)),
        inputs_(examine::draw_inputs(test_, planned_, arena_)) {}

  [[nodiscard]] Numbers x() const { return numbers_of(inputs_[1]); }

  bool passes(const Numbers& got) {
    const Question question{
        test_, planned_, inputs_, {test_, planned_, outputs_for(inputs_)}, *this};
    probes = 0;
    ruling = OutputJudge(question, 2).judge(tensor_of(got).copy_as(test_.arguments[2].type.scalar));
    return !ruling.mismatch;
  }

  [[nodiscard]] bool is_code_under_test() const override { return false; }
  [[nodiscard]] bool supports(Arithmetic arithmetic) const override {
    return arithmetic == Arithmetic::best;
  }
  std::optional<Tensors> evaluate(const plan::Case& /*planned*/, const Tensors& inputs,
                                  Arithmetic /*arithmetic*/) override {
    ++probes;
    return outputs_for(inputs);
  }

  // Of the latest judgement.
  int probes = 0;
  Ruling ruling;

 private:
  static Numbers numbers_of(const Tensor& tensor) {
    Numbers numbers(tensor.count());
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = tensor.value(i);
    return numbers;
  }

  Tensor tensor_of(const Numbers& numbers) {
    Tensor tensor(arena_, Scalar::f64, numbers.size());
    std::memcpy(tensor.at(0), numbers.data(), tensor.bytes().size());
    return tensor;
  }

  Tensors outputs_for(const Tensors& inputs) {
    return {{}, {}, tensor_of(reference_(numbers_of(inputs[1])))};
  }

  testing::SuiteFolder folder_;
  os::SharedArena arena_{std::size_t{64} << 20};
  suite::Test test_;
  plan::Case planned_;
  Function reference_;
  Tensors inputs_;
};

Function each(const std::function<double(double)>& function) {
  return [function](Numbers numbers) {
    for (double& number : numbers) number = function(number);
    return numbers;
  };
}

Function times(double factor) {
  return each([factor](double x) { return factor * x; });
}

const std::string kNearOne = "params = { n = 50 }\ninputs = { x = 'uniform(1, 2)' }\n";

TEST(Allowance, AFewRoundoffsPassWithoutACallOfTheReference) {
  OneCase one(kNearOne, times(3));
  EXPECT_TRUE(one.passes(times(3 * (1 + 8 * kRoundoff))(one.x())));
  EXPECT_EQ(one.probes, 0);
  EXPECT_FALSE(one.passes(times(3 * (1 + 1e-4))(one.x())));
  EXPECT_GT(one.probes, 0);
  EXPECT_GT(one.ruling.result.ratio, 1);
}

TEST(Allowance, DoublesAreHeldToTheirOwnPrecision) {
  OneCase one(kNearOne + "args = ['int n', 'in double x[n]', 'out double y[n]']", times(3));
  EXPECT_TRUE(one.passes(times(3 * (1 + 0x1p-50))(one.x())));
  EXPECT_FALSE(one.passes(times(3 * (1 + kRoundoff))(one.x())));
}

TEST(Allowance, ADeclaredPrecisionWidensItOnlyAsFarAsThatGoes) {
  OneCase plain(kNearOne, times(3));
  OneCase tf32(kNearOne + "precision = 'tf32'", times(3));
  EXPECT_FALSE(plain.passes(times(3.003)(plain.x())));
  EXPECT_TRUE(tf32.passes(times(3.003)(tf32.x())));
  EXPECT_FALSE(tf32.passes(times(3.1)(tf32.x())));
}

TEST(Allowance, FollowsHowSensitiveTheFunctionIs) {
  const auto steep = [](double error) {
    return each([error](double x) { return std::sin(1000 * x * (1 + error)); });
  };
  OneCase one(kNearOne, steep(0));
  EXPECT_TRUE(one.passes(steep(4 * kRoundoff)(one.x())));
  EXPECT_GT(one.probes, 0);
  EXPECT_FALSE(one.passes(steep(1e-4)(one.x())));
}

TEST(Allowance, ALongSumMayBeAddedInFloatButMayNotLoseItsTail) {
  const auto sum = [](auto total, std::size_t left_out) {
    return [=](const Numbers& x) {
      auto running = total;
      for (std::size_t i = 0; i + left_out < x.size(); ++i) running += x[i];
      return Numbers{static_cast<double>(running)};
    };
  };
  OneCase one(
      "args = ['int n', 'in float x[n]', 'out float y[1]']\nparams = { n = 20000 }\n"
      "inputs = { x = 'uniform(1, 2)' }",
      sum(0.0, 0));
  EXPECT_TRUE(one.passes(sum(0.0F, 0)(one.x())));
  EXPECT_FALSE(one.passes(sum(0.0F, 64)(one.x())));
}

TEST(Allowance, ANarrowSumNeedsItsOwnWord) {
  const auto sum = [](double factor) {
    return [=](const Numbers& x) {
      return Numbers{factor * std::accumulate(x.begin(), x.end(), 0.0)};
    };
  };
  const std::string keys =
      "args = ['int n', 'in float x[n]', 'out float y[1]']\nparams = { n = 4000 }\ninputs = { x = "
      "'uniform(1, 2)' }\n";
  OneCase operands(keys + "precision = 'half'", sum(1));
  OneCase sums(keys + "precision = 'half-sums'", sum(1));
  EXPECT_TRUE(operands.passes(sum(1.001)(operands.x())));
  EXPECT_FALSE(operands.passes(sum(1.02)(operands.x())));
  EXPECT_TRUE(sums.passes(sum(1.02)(sums.x())));
  EXPECT_FALSE(sums.passes(sum(1.2)(sums.x())));
}

TEST(Allowance, SmallNumbersAreJudgedByTheirOwnSizeWhereverTheyLie) {
  for (const std::size_t period : {2, 3, 7, 40}) {
    const auto unlike = [=](double error) {
      return [=](Numbers x) {
        for (std::size_t i = 0; i < x.size(); ++i) x[i] *= i % period == 1 ? 1 + error : 1e6;
        return x;
      };
    };
    OneCase one("params = { n = 4000 }\ninputs = { x = 'uniform(1, 2)' }", unlike(0));
    EXPECT_TRUE(one.passes(unlike(8 * kRoundoff)(one.x()))) << period;
    EXPECT_FALSE(one.passes(unlike(1e-3)(one.x()))) << period;
  }
}

TEST(Allowance, NumbersThatAreSmallByChanceKeepTheAllowanceOfTheRest) {
  OneCase one("params = { n = 4000 }\ninputs = { x = 'normal(0, 5)' }",
              each([](double x) { return x / (1 + std::exp(-x)); }));
  EXPECT_TRUE(one.passes(
      each([](double x) { return x / 2 * (1 + std::tanh(static_cast<float>(x / 2))); })(one.x())));
}

TEST(Allowance, ANarrowResultMustBeTheNearestNumber) {
  const auto passes = [](double want, double got) {
    OneCase one("args = ['int n', 'in half x[n]', 'out half y[n]']\nparams = { n = 1 }",
                each([=](double) { return want; }));
    return one.passes({got});
  };
  EXPECT_TRUE(passes(1.0004, 1));
  EXPECT_FALSE(passes(1, 1 - 0x1p-11));
  EXPECT_TRUE(passes(65530, INFINITY));
  EXPECT_FALSE(passes(65504, INFINITY));
}

TEST(Allowance, OneWrongElementFailsWhereverItIs) {
  OneCase one(kNearOne, times(3));
  for (std::size_t i = 0; i < one.x().size(); ++i) {
    for (const double wrong : {3.001 * one.x()[i], std::nan(""), HUGE_VAL}) {
      Numbers got = times(3)(one.x());
      got[i] = wrong;
      ASSERT_FALSE(one.passes(got)) << i << " " << wrong;
      EXPECT_THAT(one.ruling.mismatch->elements.at(0).index, ::testing::ElementsAre(i));
    }
  }
}

}  // namespace
}  // namespace sil::verdict
