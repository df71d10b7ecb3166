// What a recording gives back, and when it is stale.
#include "host/reference/recording.h"

#include <gmock/gmock.h>

#include "host/verdict/allowance.h"
#include "tests/unit/reference/one_case.h"

namespace sil::reference {
namespace {
namespace fs = std::filesystem;

using suite::Purpose;
using ::testing::HasSubstr;
using testing::numbers_in;

// A reference that cubes x.
class Cube : public verdict::Model {
 public:
  [[nodiscard]] bool is_code_under_test() const override { return false; }
  [[nodiscard]] bool supports(verdict::Arithmetic arithmetic) const override {
    return arithmetic == verdict::Arithmetic::best;
  }
  std::optional<Tensors> evaluate(const plan::Case& /*planned*/, const Tensors& inputs,
                                  verdict::Arithmetic /*arithmetic*/) override {
    return of(inputs);
  }

  static Tensors of(const Tensors& inputs) {
    testing::Numbers numbers = numbers_in(inputs[1]);
    for (double& number : numbers) number *= number * number;
    return {{}, {}, testing::tensor_of(numbers, inputs[1].arena())};
  }
};

class Recording : public ::testing::Test {
 protected:
  static constexpr std::uint64_t kSeed = 7;

  Recording() {
    folder_.add("r.py", "import helper\n");
    folder_.add("helper.py", "import math\n");
    fs::create_directory(recordings_);
    one_.emplace(folder_, "reference = 'r.py:cube'");
  }

  verdict::Question question_for(verdict::Model& model) {
    return {one_->test,
            one_->planned,
            one_->inputs,
            {one_->test, one_->planned, Cube::of(one_->inputs)},
            model};
  }

  fs::path record() {
    os::Dependencies used;
    for (const char* name : {"r.py", "helper.py", "optional.txt"})
      used.add_contents(folder_.path() / name);
    used.add_names(folder_.path(), ".py");
    Recorder recorder(one_->test, recordings_, kSeed);
    recorder.add_wanted(question_for(cube_), Cube::of(one_->inputs));
    return recorder.finish(used, {});
  }

  RecordingFolder::Found find() { return RecordingFolder(one_->test, recordings_).find({}); }

  std::unique_ptr<Callee> open(Purpose purpose = Purpose::reference) {
    return open_recorded(one_->test, purpose, find(), one_->arena);
  }

  testing::SuiteFolder folder_;
  fs::path recordings_ = folder_.path() / "recordings";
  std::optional<testing::FirstCase> one_;
  Cube cube_;
};

TEST_F(Recording, GivesTheWantedValuesAndTheAllowanceOfTheLiveReference) {
  record();
  EXPECT_EQ(find().seed, kSeed);
  const std::unique_ptr<Callee> recorded = open();
  const Tensor want = Cube::of(one_->inputs)[2];
  EXPECT_TRUE(same_bits(recorded->call(one_->planned, one_->inputs).outputs.at(2), want));
  const auto widest_with = [&](verdict::Model& model) {
    const verdict::Question question = question_for(model);
    verdict::Allowance allowance(question, 2, verdict::scale_of(want));
    while (allowance.widen({.failures = 1})) {
    }
    return std::pair(allowance.bound().absolute, numbers_in(allowance.bound().own));
  };
  EXPECT_EQ(widest_with(*recorded), widest_with(cube_));
  EXPECT_THAT(widest_with(*recorded).second, ::testing::Each(::testing::Gt(0)));
}

TEST_F(Recording, RefusesInputsThatDifferInOneBit) {
  record();
  *one_->inputs[1].at(0) ^= std::byte{1};
  EXPECT_THAT(
      testing::reference_error_of([&] { open()->call(one_->planned, one_->inputs); }),
      HasSubstr("lacks the inputs of case " + one_->planned.id + ", and was made with --seed 7"));
}

TEST_F(Recording, KeepsPreparedInputsOfTypesThatNumPyLacks) {
  for (const std::string type : {"bfloat16", "fp8_e4m3"}) {
    one_.emplace(folder_,
                 "prepare = 'r.py:f'\nargs = ['int n', 'in " + type + " x[n]', 'out float y[n]']");
    const Tensor prepared = Cube::of(one_->inputs)[2].copy_as(one_->inputs[1].scalar());
    Recorder recorder(one_->test, recordings_, kSeed);
    recorder.add_prepared(one_->planned, one_->inputs, {{}, prepared, {}});
    recorder.finish({}, {});
    EXPECT_TRUE(same_bits(open(Purpose::prepare)->call(one_->planned, one_->inputs).outputs.at(1),
                          prepared));
  }
}

TEST_F(Recording, IsStaleOnceAFileThatItRestsOnChangesOrAppears) {
  const auto problem_after = [&](const std::string& name) {
    record();
    folder_.add(name, "import math  # New.\n");
    EXPECT_EQ(find().file, "");
    return find().problem;
  };
  EXPECT_THAT(problem_after("helper.py"), HasSubstr("helper.py has changed"));
  EXPECT_THAT(problem_after("optional.txt"), HasSubstr("optional.txt has appeared"));
  EXPECT_THAT(problem_after("math.py"), HasSubstr("math.py has appeared"));
  EXPECT_THAT(problem_after("r.py"), HasSubstr("its file, the test or its data has changed"));
}

TEST_F(Recording, OutlivesUnrelatedScriptsOtherLineEndsAndANewKernel) {
  const fs::path file = record();
  folder_.add("plot.py");
  folder_.add("helper.py", "import math\r\n");
  folder_.add("k.cu", "// Rewritten.\n");
  EXPECT_EQ(find().file, file) << find().problem;
}

TEST_F(Recording, ReplacesTheEarlierOneOfItsTest) {
  const fs::path first = record();
  folder_.add("r.py", "import helper  # New.\n");
  const fs::path second = record();
  EXPECT_FALSE(fs::exists(first));
  EXPECT_EQ(find().file, second);
}

TEST_F(Recording, OneThatIsMissingOrDamagedIsTheReferencesError) {
  EXPECT_THAT(testing::reference_error_of([&] { open(); }), HasSubstr("has no recording of it"));
  const fs::path file = record();
  fs::resize_file(file, fs::file_size(file) / 2);
  EXPECT_THAT(testing::reference_error_of([&] { open(); }),
              HasSubstr("its recording " + file.string()));
}

}  // namespace
}  // namespace sil::reference
