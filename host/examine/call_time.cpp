#include "host/examine/call_time.h"

#include "host/target/errors.h"

namespace sil::examine {
namespace {

constexpr double kWorthTimingTwice = 10e-3;

// A first call may also load code, so a second that was timed as well may stand in.
Timing timing_of(const verdict::Question& question, const std::vector<v1::RunResult>& runs,
                 bool is_second_alike, target::Subject& subject) {
  Timing timing;
  if (question.test.steps || question.test.deadline)
    timing = time_steps(question.test, question.planned, question.inputs, runs[0], subject);
  timing.seconds = runs[0].seconds();
  if (is_second_alike && runs.size() > 1 && runs[1].seconds() > 0)
    timing.seconds = std::min(runs[0].seconds(), runs[1].seconds());
  return timing;
}

}  // namespace

Timing time_case(const verdict::Question& question, const std::vector<v1::RunResult>& checked,
                 bool has_passed, target::Subject& subject) {
  // A fault in a later run may have taken its time away.
  if (!has_passed || (subject.is_timed_by_run_0() && checked[0].seconds() > 0)) {
    const bool is_kernel = question.test.kind == suite::Test::Kind::kernel;
    return timing_of(question, checked, is_kernel && subject.is_on_gpu(), subject);
  }
  const std::vector runs(checked[0].seconds() < kWorthTimingTwice ? 2 : 1, subject.timed_run());
  const target::Job unchecked = subject.run(question.planned, question.inputs, runs);
  Timing timing;
  if (unchecked.results[0].completed())
    timing = timing_of(question, unchecked.results, true, subject);
  for (const v1::RunResult& run : unchecked.results) {
    for (const v1::Fault& fault : run.faults())
      timing.findings.push_back(target::finding_from(fault));
  }
  return timing;
}

}  // namespace sil::examine
