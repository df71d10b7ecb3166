// Which tests run again, and which may run at the same time.
#include <gmock/gmock.h>

#include <future>

#include "host/schedule/memory_budget.h"
#include "host/schedule/resumption.h"
#include "tests/unit/suite/suite_folder.h"

namespace sil::schedule {
namespace {

class Resuming : public ::testing::Test {
 protected:
  [[nodiscard]] plan::PlannedTest planned(const std::string& keys = "",
                                          std::uint64_t seed = 0) const {
    return plan::select({folder_.test(keys)}, {}, "", seed).at(0);
  }

  [[nodiscard]] TestResult earlier(std::optional<FindingKind> finding = {}) const {
    TestResult result{.fingerprint = "same", .dependencies = os::Dependencies()};
    result.dependencies->add_contents(folder_.path() / "k.cu");
    if (finding) result.add(Finding{.kind = *finding});
    return result;
  }

  [[nodiscard]] bool is_kept(const TestResult& result) const {
    return Resumption("", {result}).take(planned().test, "same").has_value();
  }

  testing::SuiteFolder folder_;
};

TEST_F(Resuming, KeepsVerdictsOnTheCodeAndNotErrorsOfTheMachine) {
  EXPECT_TRUE(is_kept(earlier()));
  for (const FindingKind kind :
       {FindingKind::mismatch, FindingKind::race, FindingKind::inconclusive})
    EXPECT_TRUE(is_kept(earlier(kind))) << name_of(kind);
  for (const FindingKind kind : {FindingKind::build_error, FindingKind::reference_error,
                                 FindingKind::out_of_memory, FindingKind::target_lost})
    EXPECT_FALSE(is_kept(earlier(kind))) << name_of(kind);
}

TEST_F(Resuming, KeepsNothingWhoseFilesAreUnknownOrChanged) {
  TestResult result = earlier();
  folder_.add("k.cu", "edited");
  EXPECT_FALSE(is_kept(result));
  result.dependencies.reset();
  EXPECT_FALSE(is_kept(result));
}

TEST_F(Resuming, AFingerprintCoversSettingsKeysCasesAndCode) {
  const Resumption plain("plain", {});
  const std::string first = plain.fingerprint_of(planned(), "code");
  EXPECT_EQ(plain.fingerprint_of(planned("# A comment.\n"), "code"), first);
  EXPECT_NE(plain.fingerprint_of(planned(), "other code"), first);
  EXPECT_NE(plain.fingerprint_of(planned("block = 128"), "code"), first);
  EXPECT_NE(Resumption("strict", {}).fingerprint_of(planned(), "code"), first);
  plan::PlannedTest fewer = planned();
  fewer.cases.pop_back();
  EXPECT_NE(plain.fingerprint_of(fewer, "code"), first);
}

TEST(MemoryBudget, ALargeTestWaitsForAnotherAndSmallOnesDoNot) {
  using namespace std::chrono_literals;
  MemoryBudget budget;
  const auto start = [&](double share) {
    return std::async(std::launch::async,
                      [&budget, share] { const MemoryBudget::Lease lease(budget, share); });
  };
  std::optional<MemoryBudget::Lease> large(std::in_place, budget, 0.3);
  const std::future<void> another = start(0.3);
  EXPECT_EQ(start(0.01).wait_for(1min), std::future_status::ready);
  EXPECT_EQ(another.wait_for(50ms), std::future_status::timeout);
  large.reset();
  EXPECT_EQ(another.wait_for(1min), std::future_status::ready);
  // One that needs all of the memory still gets its turn.
  EXPECT_EQ(start(1).wait_for(1min), std::future_status::ready);
}

}  // namespace
}  // namespace sil::schedule
