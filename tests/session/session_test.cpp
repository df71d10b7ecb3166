// A session as a program uses it, with real agents and no command line.
#include "host/session/session.h"

#include <csignal>

#include "common/base/bug.h"
#include "host/session/call.h"
#include "host/session/run.h"
#include "host/support/input_error.h"
#include "tests/project/project.h"

namespace sil::session {
namespace {
using suite::Role;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::python_with_numpy;
using ::testing::SizeIs;
using ::testing::ThrowsMessage;
using Floats = std::vector<float>;

constexpr const char* kKernels = R"(
__global__ void twice(int n, const float* x, float* y) { if (threadIdx.x < n) y[threadIdx.x] = 2 * x[threadIdx.x]; }
__global__ void lazy(int n, const float* x, float* y) { if (threadIdx.x == 0) y[0] = x[0]; }
__global__ void racy(int n, const float* x, float* y) {
  __shared__ float last;
  last = x[threadIdx.x];
  y[threadIdx.x] = last;
}
__global__ void keep(unsigned long n, bool b, unsigned long* y) { y[0] = n; y[1] = b; }
void count(int n, const float*, float* y) { static int calls = 0; for (int i = 0; i < n; ++i) y[i] = ++calls; }
void hang(int, const float*, float*) { for (volatile bool on = true; on;) {} })";

constexpr const char* kSuite = R"([defaults]
source = "k.cu"
grid = 1
block = 2
args = ["int n", "in float x[n]", "out float y[n]"]
params.n = 2
inputs.x = [1, 2]
expected.y = [2, 4]
[tests]
)";

template <class T>
data::Array array_of(Scalar scalar, Shape shape, const std::vector<T>& values) {
  return {scalar, false, std::move(shape),
          std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T))};
}

data::Array floats(const Floats& values) { return array_of(Scalar::f32, {values.size()}, values); }

std::vector<std::string> verdicts_of(const Outcome& outcome) {
  std::vector<std::string> verdicts;
  for (const TestResult& test : outcome.result.tests) {
    std::string& text = verdicts.emplace_back(name_of(test.verdict));
    if (!test.findings.empty()) text.append(" ").append(name_of(test.findings[0].kind));
  }
  return verdicts;
}

class InSession : public testing::Project {
 protected:
  InSession() {
    std::signal(SIGPIPE, SIG_IGN);
    ::setenv("SIL_CACHE_DIR", path(".cache").c_str(), 1);
    write("k.cu", kKernels);
    std::filesystem::current_path(path());
  }
  ~InSession() override { std::filesystem::current_path(first_folder_); }

  Tests suite_with(const std::string& tests) {
    write("sil.toml", kSuite + tests);
    return tests_at({}, options_);
  }

  static Call call_of(const std::string& function, const Floats& x) {
    return {.name = function,
            .sources = {"k.cu"},
            .function = function,
            .grid = {1},
            .block = {x.size()},
            .arguments = {{"n", Role::value, array_of<int>(Scalar::i32, {}, {int(x.size())})},
                          {"x", Role::in, floats(x)},
                          {"y", Role::out, {.scalar = Scalar::f32, .shape = {x.size()}}}}};
  }

  Outcome run_calls(std::vector<Call> calls) {
    options_.arrays = Options::Arrays::returned;
    return session_.run(tests_of(std::move(calls), options_), options_);
  }

  [[nodiscard]] std::vector<int> agents() const {
    std::vector<int> ids;
    for (const auto& [id, program] : processes()) {
      if (program == "sil-agent") ids.push_back(id);
    }
    return ids;
  }

  const std::filesystem::path first_folder_ = std::filesystem::current_path();
  Options options_;
  Session session_{{.device = Device::cpu}};
};

TEST_F(InSession, ManyRunsShareOneAgentAndALostOneIsReplaced) {
  const Tests tests = suite_with("good.kernel = 'twice'\nbad.kernel = 'lazy'");
  ::testing::internal::CaptureStdout();
  const Outcome first = session_.run(tests, options_);
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "");
  EXPECT_TRUE(first.result.complete);
  EXPECT_THAT(verdicts_of(first), ElementsAre("pass", "fail unwritten"));
  EXPECT_FALSE(std::filesystem::exists(path(".sil")));
  const std::vector<int> started = agents();
  ASSERT_THAT(started, SizeIs(1));

  EXPECT_EQ(verdicts_of(session_.run(tests, options_)), verdicts_of(first));
  EXPECT_EQ(agents(), started);

  ::kill(started[0], SIGKILL);
  EXPECT_EQ(verdicts_of(session_.run(tests, options_)), verdicts_of(first));
  session_.disconnect();
  EXPECT_THAT(agents(), IsEmpty());
}

TEST_F(InSession, ALaterRunSeesThatAScriptHasChanged) {
  SIL_NEEDS_NUMPY();
  ::setenv("SIL_PYTHON", environment_["SIL_PYTHON"].c_str(), 1);
  write("r.py", "import gain\ndef twice(n, x):\n    return gain.GAIN * x\n");
  const auto verdicts_with = [&](const std::string& gain) {
    write("gain.py", "GAIN = " + gain);
    return verdicts_of(
        session_.run(suite_with("a = { kernel = 'twice', reference = 'r.py:twice' }"), options_));
  };
  EXPECT_THAT(verdicts_with("2"), ElementsAre("pass"));
  EXPECT_THAT(verdicts_with("30"), ElementsAre("fail mismatch"));
}

TEST_F(InSession, ACallGivesItsOutputsOnlyIfNoCheckFindsAFault) {
  const Outcome outcome =
      run_calls({call_of("twice", {1, 0.1F}), call_of("lazy", {1, 2}), call_of("racy", {1, 2})});
  EXPECT_THAT(verdicts_of(outcome), ElementsAre("pass", "fail unwritten", "fail race"));
  ASSERT_THAT(outcome.outputs, SizeIs(1));
  const data::Array& y = outcome.outputs.at("twice").at("y");
  EXPECT_EQ(y.bytes, floats({2, 0.2F}).bytes);
  EXPECT_THAT(y.shape, ElementsAre(2));
}

TEST_F(InSession, ACallIsComparedOnceItHasSomethingToBeComparedWith) {
  std::vector<Call> calls(2, call_of("twice", {1, 2}));
  calls[0].expected["y"] = floats({2, 4});
  calls[1].expected["y"] = floats({2, 4.001F});
  EXPECT_THAT([&] { run_calls(calls); }, ThrowsMessage<InputError>(HasSubstr("two tests")));
  calls[1].name = "wrong";
  EXPECT_THAT(verdicts_of(run_calls(calls)), ElementsAre("pass", "fail mismatch"));
}

TEST_F(InSession, ACallTakesTheKeysOfASuite) {
  Call call = call_of("count", {1, 2});
  call.is_kernel = false;
  call.grid = call.block = {};
  EXPECT_THAT(verdicts_of(run_calls({call})), ElementsAre("pass"));
  call.keys = suite::parse_document("deterministic = true");
  EXPECT_THAT(verdicts_of(run_calls({call})), ElementsAre("fail nondeterministic"));
  call.keys = suite::parse_document("gird = 1");
  EXPECT_THAT([&] { run_calls({call}); }, ThrowsMessage<InputError>(HasSubstr("unknown key")));
}

TEST_F(InSession, ACallKeepsEveryBitOfAValueAndRefusesTooFewBytes) {
  using Longs = std::vector<std::uint64_t>;
  Call call = call_of("keep", {1});
  call.arguments = {{"n", Role::value, array_of(Scalar::u64, {}, Longs{UINT64_MAX - 1})},
                    {"b", Role::value, array_of<char>(Scalar::boolean, {}, {1})},
                    {"y", Role::out, {.scalar = Scalar::u64, .shape = {2}}}};
  EXPECT_EQ(run_calls({call}).outputs.at("keep").at("y").bytes,
            array_of(Scalar::u64, {2}, Longs{UINT64_MAX - 1, 1}).bytes);
  call.arguments[0].array.bytes.pop_back();
  EXPECT_THAT([&] { run_calls({call}); }, ThrowsMessage<InputError>(HasSubstr("n has 7 bytes")));
}

TEST_F(InSession, AStoppedRunKeepsItsFinishedTestsAndCanBeResumed) {
  struct Stopper : Listener {
    void test_finished(TestResult& /*test*/) override {
      stopping = std::jthread([this] { source.request_stop(); });
    }
    std::stop_source source;
    std::jthread stopping;
  } stopper;
  const Outcome stopped = session_.run(suite_with("a.kernel = 'twice'\nb.entry = 'hang'"), options_,
                                       &stopper, stopper.source.get_token());
  EXPECT_FALSE(stopped.result.complete);
  EXPECT_EQ(stopped.result.problem, kInterrupted);
  EXPECT_THAT(verdicts_of(stopped), ElementsAre("pass"));

  Listener nobody;
  const Tests mended = suite_with("a.kernel = 'twice'\nb.kernel = 'twice'");
  const Outcome resumed =
      session::Run(session_, mended, options_, nobody, {.earlier = stopped.result}).execute();
  ASSERT_THAT(verdicts_of(resumed), ElementsAre("pass", "pass"));
  EXPECT_TRUE(resumed.result.tests[0].resumed);
  EXPECT_FALSE(resumed.result.tests[1].resumed);
}

TEST_F(InSession, ARunMayEndAtItsFirstFailure) {
  options_.ends_at_first_failure = true;
  const Outcome outcome = session_.run(suite_with("a.kernel = 'lazy'\nb.entry = 'hang'"), options_);
  EXPECT_THAT(verdicts_of(outcome), ElementsAre("fail unwritten"));
  EXPECT_FALSE(outcome.result.complete);
  EXPECT_FALSE(outcome.result.target_lost);
}

TEST_F(InSession, ABugOfOursEndsTheRunWithNoVerdictAndNoLostTarget) {
  struct Faulty : Listener {
    void progressed(const std::string& /*test*/, std::size_t done, std::size_t /*total*/) override {
      assert_that(done == 0, "no case is ever done");
    }
  } faulty;
  const Outcome outcome = session_.run(suite_with("a.kernel = 'twice'"), options_, &faulty);
  EXPECT_TRUE(tells_of_bug(outcome.result.problem)) << outcome.result.problem;
  EXPECT_THAT(outcome.result.tests, IsEmpty());
  EXPECT_FALSE(outcome.result.complete);
  EXPECT_FALSE(outcome.result.target_lost);
}

TEST_F(InSession, AToolThatTheTargetLacksIsAProblemOfTheRun) {
  options_.tool = Tool::sanitizers;
  const Outcome outcome = session_.run(suite_with("a.kernel = 'twice'"), options_);
  EXPECT_FALSE(outcome.reached_target());
  EXPECT_THAT(outcome.result.problem, HasSubstr("needs a GPU"));
}

}  // namespace
}  // namespace sil::session
