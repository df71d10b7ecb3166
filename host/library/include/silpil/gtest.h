#pragma once

#include <gmock/gmock.h>

#include <functional>

#include "silpil/call.h"

// Suites as GoogleTest's tests, and matchers for calls.
namespace silpil {

inline void PrintTo(const Outcome& outcome, std::ostream* out) {
  *out << (outcome.verdict == Outcome::Verdict::pass ? "a call in which the checks found nothing"
                                                     : "\n" + outcome.report);
}
inline void PrintTo(const Result& result, std::ostream* out) {
  PrintTo(static_cast<const Outcome&>(result), out);
}

namespace detail {

class Registered : public ::testing::Test {
 public:
  Registered(SuiteTest test, std::function<Outcome()> run)
      : test_(std::move(test)), run_(std::move(run)) {}

  void TestBody() override {
    const Outcome outcome = run_();
    if (outcome.verdict == Outcome::Verdict::pass) return;
    if (outcome.verdict == Outcome::Verdict::skip) GTEST_SKIP() << outcome.report;
    const bool has_line = !outcome.findings.empty() && outcome.findings[0].line > 0;
    ADD_FAILURE_AT((has_line ? outcome.findings[0].file : test_.suite).c_str(),
                   has_line ? outcome.findings[0].line : test_.line)
        << outcome.report;
  }

 private:
  SuiteTest test_;
  std::function<Outcome()> run_;
};

// As GoogleTest's filters need it, and not yet in `taken`.
inline std::string name_for(std::string name, std::map<std::string, int>& taken) {
  for (char& c : name) c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : '_';
  // That prefix would keep it from running.
  if (name.rfind("DISABLED_", 0) == 0) name.insert(0, "_");
  const int count = ++taken[name];
  return count == 1 ? name : name + "/" + std::to_string(count);
}

inline bool explained(const Outcome& outcome, ::testing::MatchResultListener* listener) {
  if (outcome.verdict != Outcome::Verdict::pass) *listener << "and then:\n" << outcome.report;
  return outcome.verdict == Outcome::Verdict::pass;
}

MATCHER_P(GivesArrays, arrays,
          negation ? "does not give the expected outputs" : "gives the expected outputs") {
  return arg.verdict == Outcome::Verdict::pass &&
         explained(arg.compared_with(arrays), result_listener);
}

}  // namespace detail

// Adds each test at `path` to the test suite `group`. It must come before RUN_ALL_TESTS(). If the
// suites can't be read, it adds one test that fails.
inline bool register_tests(const std::string& group, const std::string& path,
                           const Options& options = {}) {
  std::map<std::string, int> taken;
  const auto add = [&](const SuiteTest& test, const std::function<Outcome()>& run) {
    ::testing::RegisterTest(group.c_str(), detail::name_for(test.name, taken).c_str(), nullptr,
                            nullptr, test.suite.c_str(), test.line,
                            [=] { return new detail::Registered(test, run); });
  };
  try {
    for (const SuiteTest& test : list_tests(path, options))
      add(test, [=] { return run_test(test, options); });
  } catch (const std::runtime_error& error) {
    add({path, 1, "CannotListItsTests"}, [report = std::string(error.what())] {
      return Outcome{Outcome::Verdict::error, {}, report};
    });
  }
  return true;
}

// At namespace scope: SIL_TESTS(Blas, "kernels/blas"), perhaps with Options.
#define SIL_TESTS(group, ...)                               \
  [[maybe_unused]] static const bool sil_tests_of_##group = \
      ::silpil::register_tests(#group, __VA_ARGS__)

MATCHER(RunsCleanly, "") { return arg.verdict == Outcome::Verdict::pass; }

// `kind` is as results spell it: "race".
MATCHER_P(HasFinding, kind, "") {
  // A misspelt kind would make Not(HasFinding(...)) true of any outcome.
  if (!is_kind_of_finding(kind)) ADD_FAILURE() << "silpil has no finding called \"" << kind << '"';
  return std::any_of(arg.findings.begin(), arg.findings.end(),
                     [&](const Finding& finding) { return finding.kind == kind; });
}

// One container for each output. Integers must be equal, and floats within the derived allowance.
template <class... Values>
auto Gives(const Values&... expected) {
  return detail::GivesArrays(std::vector<Array>{Array::of(expected)...});
}

// "reference.cpp:saxpy", or a function in Python or MATLAB.
MATCHER_P(MatchesReference, reference, "") {
  return arg.verdict == Outcome::Verdict::pass &&
         detail::explained(arg.compared_with_reference(reference), result_listener);
}

}  // namespace silpil
