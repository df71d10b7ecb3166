// Runs with the same inputs must agree. If they do not, this finds out why.
#include <fmt/core.h>

#include <algorithm>

#include "host/examine/check.h"
#include "host/explain/diagnosis.h"

namespace sil::examine {
namespace {

// In allowances.
constexpr double kApartIfBothRight = 2;
constexpr double kApartEnoughToWiden = 0.25;

class AgreementCheck final : public Check {
 public:
  void conclude(Evidence& evidence) override {
    // A copy of unwritten memory is a symptom, and does not tell which memory that was.
    const bool has_a_cause =
        !evidence.findings.empty() &&
        std::ranges::none_of(evidence.outputs, &Evidence::Output::is_copy_of_unwritten);
    for (Evidence::Output& output : evidence.outputs) {
      if (output.judge) compare(evidence, output, has_a_cause);
    }
  }

 private:
  static void compare(Evidence& evidence, Evidence::Output& output, bool has_a_cause) {
    verdict::OutputJudge& judge = *output.judge;
    for (const std::size_t run : evidence.runs_to_compare(output)) {
      if (output.is_mismatched() &&
          judge.disagree(output.got[0], output.got[run], kApartIfBothRight)) {
        output.dissenting_run = run;
        evidence.add_tentative_faults();
        if (!has_a_cause)
          evidence.add(explain::explain_disagreement(evidence.subject, evidence.question, judge,
                                                     output.argument, evidence.job, run));
        return;
      }
      if (evidence.question.model.is_code_under_test() && judge.was_probed() &&
          judge.disagree(output.got[0], output.got[run], kApartEnoughToWiden)) {
        output.ruling->vacuous_because = fmt::format(
            "{} varies from run to run, and so widens its own allowance; give the test a "
            "`reference` or a `tolerance`",
            judge.indexing().name());
      }
    }
  }
};

}  // namespace

std::unique_ptr<Check> check_of_agreement(const CheckedTest& /*checked*/) {
  return std::make_unique<AgreementCheck>();
}

}  // namespace sil::examine
