// Which arguments a Python function gets, and what is made of its results. No agent is involved.
#include "host/reference/script_callee.h"

#include <cstdlib>
#include <list>

#include "tests/project/project.h"
#include "tests/unit/reference/one_case.h"

namespace sil::reference {
namespace {

using suite::Purpose;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::Numbers;

class PythonHelper : public ::testing::Test {
 protected:
  void SetUp() override {
    static const std::string kPython = testing::python_with_numpy();
    SIL_NEEDS(!kPython.empty(), "python3-numpy");
    ::setenv("SIL_PYTHON", kPython.c_str(), 1);
  }

  // Calls `function` of r.py for the first case of a test with these keys.
  Tensors call(const std::string& function, const std::string& keys = "",
               Purpose purpose = Purpose::reference) {
    one_ = &cases_.emplace_back(folder_, std::string(key_of(purpose)) + " = 'r.py:" + function +
                                             "'\ninputs = { x = [1, 2, 3, 4] }\n" + keys);
    callee_ = open_script(one_->test, purpose, interpreter_, one_->arena, [] { return false; });
    // A check is shown the outputs, which here are the inputs again.
    if (purpose == Purpose::check) one_->inputs.back() = one_->inputs[1];
    return callee_->call(one_->planned, one_->inputs).outputs;
  }

  Numbers y_of(const std::string& function, const std::string& keys = "") {
    return testing::numbers_in(call(function, keys).back());
  }

  std::string error_of(const std::string& function, const std::string& keys = "") {
    return testing::reference_error_of([&] { call(function, keys); });
  }

  testing::SuiteFolder folder_;
  std::shared_ptr<Interpreter> interpreter_ =
      std::make_shared<Interpreter>(suite::HostFunction::Language::python, folder_.path());
  std::list<testing::FirstCase> cases_;
  testing::FirstCase* one_ = nullptr;
  std::unique_ptr<Callee> callee_;
};

TEST_F(PythonHelper, AReferenceGetsScalarsAndInputsAsDoublesUnlessItCannotUseThem) {
  folder_.add("r.py", R"(
def width(n, x): return x * 0 + n * x.itemsize
def only_floats(n, x):
    assert x.itemsize == 4
    return x / 2
)");
  EXPECT_THAT(y_of("width"), ElementsAre(32, 32, 32, 32));
  EXPECT_TRUE(callee_->supports(verdict::Arithmetic::in_float));
  for (const std::string type : {"float", "half", "bfloat16", "fp8_e4m3"}) {
    EXPECT_THAT(y_of("only_floats", "args = ['int n', 'in " + type + " x[n]', 'out float y[n]']"),
                ElementsAre(0.5, 1, 1.5, 2));
    EXPECT_FALSE(callee_->supports(verdict::Arithmetic::in_float));
  }
}

TEST_F(PythonHelper, ACheckGetsScratchArraysOnlyIfItHasParametersForThem) {
  folder_.add("r.py", R"(
def takes_all(n, x, work, y): return work.shape == (2,) and y[3] == 4
def leaves_out(n, x, y): return y[3] == 4
def has_a_default(n, x, y, limit=5): return y[3] == 4 and limit == 5
def refuses(n, x, y): return False
)");
  const auto verdict_of = [&](const char* function) {
    return call(function,
                "args = ['int n', 'in float x[n]', 'scratch int work[2]', 'out float y[n]']",
                Purpose::check)
        .back()
        .value(0);
  };
  EXPECT_EQ(verdict_of("takes_all"), 1);
  EXPECT_EQ(verdict_of("leaves_out"), 1);
  EXPECT_EQ(verdict_of("has_a_default"), 1);
  EXPECT_EQ(verdict_of("refuses"), 0);
}

TEST_F(PythonHelper, ANarrowStateIsRoundedBetweenSteps) {
  folder_.add("r.py", "def creep(n, x): return x + 2.0 ** -12\n");
  const auto last_of = [&](const std::string& type) {
    return y_of("creep", "steps = 3\nargs = ['int n', 'inout " + type + " x[n]']").at(8);
  };
  EXPECT_EQ(last_of("float"), 1 + 3 * 0x1p-12);
  EXPECT_EQ(last_of("half"), 1 + 0x1p-12);
}

TEST_F(PythonHelper, LargeArraysKeepTheirOrderAndAreNotChanged) {
  folder_.add("r.py", R"(def turned(x):
    x += 1
    return x.T
def flat(x): return x.T.reshape(1, 3000, 700) + 1
def unturned(x): return x
)");
  const auto call_large = [&](const std::string& function) {
    one_ = &cases_.emplace_back(
        folder_, "reference = 'r.py:" + function +
                     "'\nargs = ['in double x[700][3000]', 'out float y[3000][700]']\n"
                     "inputs = { x = 'iota(0, 1)' }");
    callee_ = open_script(one_->test, Purpose::reference, interpreter_, one_->arena,
                          [] { return false; });
    return callee_->call(one_->planned, one_->inputs).outputs.back();
  };
  for (const char* function : {"turned", "flat"}) {
    const Tensor y = call_large(function);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < y.count(); ++i)
      wrong += y.value(i) == one_->inputs[0].value(i % 700 * 3000 + i / 700) + 1 ? 0 : 1;
    EXPECT_EQ(wrong, 0) << function;
    EXPECT_EQ(one_->inputs[0].value(5), 5);
  }
  EXPECT_THAT(testing::reference_error_of([&] { call_large("unturned"); }),
              HasSubstr("is [700][3000], not [3000][700]"));
}

TEST_F(PythonHelper, ItsMistakesAreItsOwnErrorsAndSpareLaterCalls) {
  folder_.add("r.py", R"(import os
def few(count): return x
def short(n, x): return x[1:]
def two(n, x): return x, x
def half(n, x): return x / 2
def raises(n, x): raise ValueError("no good")
def exits(n, x): os._exit(3)
)");
  EXPECT_THAT(error_of("absent"), HasSubstr("sil.toml:11: the reference absent is no function"));
  EXPECT_THAT(error_of("few"), HasSubstr("takes 1 arguments, but is given 2: (n, x)"));
  EXPECT_THAT(error_of("short"), HasSubstr("returns an array for y that is [3], not [4]"));
  EXPECT_THAT(error_of("two"), HasSubstr("returns 2 values, not 1"));
  EXPECT_THAT(error_of("half", "args = ['int n', 'in float x[n]', 'out int y[n]']"),
              HasSubstr("has 0.5 at [0], which int cannot hold"));
  EXPECT_THAT(error_of("raises"), HasSubstr("raised ValueError: no good"));
  EXPECT_THAT(error_of("exits"), HasSubstr("ended its interpreter"));
  EXPECT_THAT(y_of("half"), ElementsAre(0.5, 1, 1.5, 2));
}

}  // namespace
}  // namespace sil::reference
