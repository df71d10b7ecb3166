// Times a case. An entry's checks take longer than much of its work, so one that has passed them on
// a GPU is called again without them, and must not fail then either.
#include "host/examine/check.h"

namespace sil::examine {
namespace {

constexpr double kWorthTimingTwice = 10e-3;

class CallTimeCheck final : public Check {
 public:
  void conclude(Evidence& evidence) override {
    if (!evidence.job.has_completed(0)) return;
    target::Subject& subject = evidence.subject;
    const verdict::Question& question = evidence.question;
    const std::vector<target::RunResult>& checked = evidence.job.results;
    // A fault in a later run may have taken its time away.
    if (!evidence.findings.empty() || (subject.is_timed_by_run_0() && checked[0].seconds > 0))
      return take_time(evidence, checked,
                       question.test.kind == suite::Test::Kind::kernel && subject.is_on_gpu());
    const std::vector runs(checked[0].seconds < kWorthTimingTwice ? 2 : 1, subject.timed_run());
    const target::Job unchecked = subject.run(question.planned, question.inputs, runs);
    if (unchecked.has_completed(0)) take_time(evidence, unchecked.results, true);
    for (const target::RunResult& run : unchecked.results) {
      for (const target::Fault& fault : run.faults) evidence.add(fault.finding);
    }
  }

 private:
  // A first call may also load code, so a second that was timed as well may stand in.
  static void take_time(Evidence& evidence, const std::vector<target::RunResult>& runs,
                        bool is_second_alike) {
    evidence.seconds = runs[0].seconds;
    if (is_second_alike && runs.size() > 1 && runs[1].seconds > 0)
      evidence.seconds = std::min(runs[0].seconds, runs[1].seconds);
    if (evidence.question.test.steps || evidence.question.test.deadline)
      evidence.step_times = runs[0].step_times();
  }
};

}  // namespace

std::unique_ptr<Check> check_of_call_time(const CheckedTest& /*checked*/) {
  return std::make_unique<CallTimeCheck>();
}

}  // namespace sil::examine
