// On a GPU, each step must meet the `deadline`. A miss counts if it shows again in two fresh copies
// of the code.
#include <fmt/core.h>

#include "host/examine/check.h"

namespace sil::examine {
namespace {

constexpr int kConfirmations = 2;

StepTimes judged(StepTimes times, double deadline) {
  times.deadline_seconds = deadline;
  for (std::uint32_t step = 0; step < times.seconds.size(); ++step) {
    if (times.seconds[step] > deadline) times.missed.push_back(step);
  }
  return times;
}

// The very first call also starts the CUDA runtime and loads kernels, which a program does before
// its loop. So that one is timed in a second run.
std::optional<StepTimes> time_afresh(const plan::Case& planned, const Tensors& inputs,
                                     target::Subject& subject) {
  const target::Run undisturbed = subject.timed_run();
  subject.restart();
  const target::Job job = subject.run(planned, inputs, {undisturbed, undisturbed});
  if (!job.has_completed(0) || !job.has_completed(1)) return std::nullopt;
  StepTimes times = job.results[0].step_times();
  times.seconds[0] = job.results[1].step_times().seconds[0];
  return times;
}

std::string text_of_miss(const StepTimes& times, plan::Steps steps) {
  const std::size_t first = times.missed.at(0);
  const auto in_ms = [](double seconds) { return fmt::format("{:.4g} ms", seconds * 1e3); };
  const std::string late = fmt::format("took {}, but the deadline is {}",
                                       in_ms(times.seconds[first]), in_ms(*times.deadline_seconds));
  if (!steps.is_declared()) return "the call " + late;
  return fmt::format("step {} {}; {} of {} steps missed it, and the worst took {}", first, late,
                     times.missed.size(), times.seconds.size(),
                     in_ms(times.seconds[times.worst_step()]));
}

class DeadlineCheck final : public Check {
 public:
  void conclude(Evidence& evidence) override {
    if (!evidence.subject.is_on_gpu()) {
      return leave_unjudged(evidence,
                            "The deadline was not judged, since the CPU target's times are not "
                            "those of a GPU.");
    }
    if (!evidence.step_times) return;
    const plan::Case& planned = evidence.question.planned;
    const double deadline = evidence.question.test.deadline->count();
    const StepTimes first = judged(*evidence.step_times, deadline);
    StepTimes& best = *evidence.step_times = first;
    for (int i = 0; i < kConfirmations && !best.missed.empty(); ++i) {
      const std::optional<StepTimes> again =
          time_afresh(planned, evidence.question.inputs, evidence.subject);
      if (!again) break;
      StepTimes times = judged(*again, deadline);
      if (times.missed.size() <= best.missed.size()) best = std::move(times);
    }
    if (!best.missed.empty()) {
      evidence.add({.kind = FindingKind::deadline,
                    .message = text_of_miss(best, planned.steps),
                    .step = planned.steps.label(best.missed[0])});
    } else if (!first.missed.empty() && first.missed.back() > 0) {
      evidence.note = fmt::format("In one run of case {}, {}. That did not repeat.", planned.id,
                                  text_of_miss(first, planned.steps));
    }
  }
};

}  // namespace

std::unique_ptr<Check> check_of_deadline(const CheckedTest& checked) {
  if (!checked.test.deadline) return nullptr;
  return std::make_unique<DeadlineCheck>();
}

}  // namespace sil::examine
