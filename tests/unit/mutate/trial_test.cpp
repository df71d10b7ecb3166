#include "host/mutate/trial.h"

#include <gmock/gmock.h>

namespace sil::mutate {
namespace {

Trial after_a_pass_and(const std::vector<FindingKind>& kinds) {
  std::vector<TestResult> results(1);
  for (const FindingKind kind : kinds) {
    results.push_back({.name = "t", .verdict = verdict_of(kind), .findings = {{.kind = kind}}});
  }
  Trial trial;
  judge(trial, results);
  return trial;
}

TEST(Trial, OnlyAFailureCatches) {
  EXPECT_EQ(after_a_pass_and({}).fate, Fate::survived);
  EXPECT_EQ(after_a_pass_and({FindingKind::build_error, FindingKind::race}).fate, Fate::caught);
  EXPECT_EQ(after_a_pass_and({FindingKind::build_error}).fate, Fate::does_not_build);
  for (const FindingKind kind :
       {FindingKind::inconclusive, FindingKind::unsupported, FindingKind::reference_error}) {
    const Trial trial = after_a_pass_and({kind});
    EXPECT_EQ(trial.fate, Fate::survived);
    EXPECT_THAT(survivor_text(trial), ::testing::HasSubstr(std::string(name_of(kind))));
  }
}

TEST(Trial, UsersTextStaysText) {
  const Trial trial{.file = "a\x1b[2J.cu", .before = "\xff\x1b"};
  EXPECT_EQ(survivor_text(trial).find('\x1b'), std::string::npos);
  EXPECT_EQ(to_json({.mutants = {trial}}).find('\xff'), std::string::npos);
}

}  // namespace
}  // namespace sil::mutate
