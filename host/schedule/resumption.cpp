#include "host/schedule/resumption.h"

#include <algorithm>

#include "common/base/digest.h"

namespace sil::schedule {
namespace {

// What mends these is often outside the test's files: a compiler, a tool, more memory.
bool may_be_the_machine(const Finding& finding) {
  return verdict_of(finding.kind) == Verdict::error && finding.kind != FindingKind::inconclusive;
}

// Its time could not be judged.
bool was_disturbed(const CaseResult& result) {
  return result.before && result.verdict == Verdict::error;
}

}  // namespace

Resumption::Resumption(std::string settings, const std::vector<TestResult>& earlier)
    : settings_(std::move(settings)) {
  for (const TestResult& test : earlier) {
    // Code that changes its own input may give another result the next time.
    if (test.dependencies && test.dependencies->rewritten().empty() &&
        std::none_of(test.findings.begin(), test.findings.end(), may_be_the_machine) &&
        std::none_of(test.cases.begin(), test.cases.end(), was_disturbed)) {
      by_fingerprint_.emplace(test.fingerprint, test);
    }
  }
}

std::string Resumption::fingerprint_of(const plan::PlannedTest& planned,
                                       const std::string& code) const {
  Hasher digest;
  digest.add_field(settings_).add_field(planned.test.name).add_field(planned.test.definition);
  digest.add_field(code);
  for (const plan::Case& each : planned.cases) digest.add_field(each.id);
  return digest.finish();
}

std::optional<TestResult> Resumption::take(const suite::Test& test,
                                           const std::string& fingerprint) {
  auto found = by_fingerprint_.extract(fingerprint);
  if (found.empty() || !found.mapped().dependencies->is_current()) return std::nullopt;
  TestResult& result = found.mapped();
  result.suite = test.suite;
  result.line = test.line;
  result.resumed = true;
  return std::move(result);
}

}  // namespace sil::schedule
