#include "host/examine/deadline.h"

#include <fmt/core.h>

namespace sil::examine {
namespace {

constexpr int kConfirmations = 2;

StepTimes times_of(const v1::RunResult& run) {
  StepTimes times{{run.step_seconds().begin(), run.step_seconds().end()}};
  if (times.seconds.empty()) times.seconds = {static_cast<float>(run.seconds())};
  return times;
}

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
  const v1::Run undisturbed = subject.timed_run();
  subject.restart();
  const target::Job job = subject.run(planned, inputs, {undisturbed, undisturbed});
  if (job.results.size() < 2 || !job.results[0].completed() || !job.results[1].completed())
    return std::nullopt;
  StepTimes times = times_of(job.results[0]);
  times.seconds[0] = times_of(job.results[1]).seconds[0];
  return times;
}

std::string text_of(const StepTimes& times, bool has_steps) {
  const std::size_t first = times.missed.at(0);
  const auto in_ms = [](double seconds) { return fmt::format("{:.4g} ms", seconds * 1e3); };
  const std::string late = fmt::format("took {}, but the deadline is {}",
                                       in_ms(times.seconds[first]), in_ms(*times.deadline_seconds));
  if (!has_steps) return "the call " + late;
  return fmt::format("step {} {}; {} of {} steps missed it, and the worst took {}", first, late,
                     times.missed.size(), times.seconds.size(),
                     in_ms(times.seconds[times.worst_step()]));
}

}  // namespace

Timing time_steps(const suite::Test& test, const plan::Case& planned, const Tensors& inputs,
                  const v1::RunResult& run, target::Subject& subject) {
  if (!test.deadline || !subject.is_on_gpu()) return {times_of(run)};
  const StepTimes first = judged(times_of(run), test.deadline->count());
  StepTimes best = first;
  for (int i = 0; i < kConfirmations && !best.missed.empty(); ++i) {
    const std::optional<StepTimes> again = time_afresh(planned, inputs, subject);
    if (!again) break;
    StepTimes times = judged(*again, test.deadline->count());
    if (times.missed.size() <= best.missed.size()) best = std::move(times);
  }
  Timing timing{best};
  if (!best.missed.empty()) {
    timing.findings = {
        {.kind = FindingKind::deadline, .message = text_of(best, planned.steps > 0)}};
    if (planned.steps > 0) timing.findings[0].step = best.missed[0];
  } else if (!first.missed.empty() && first.missed.back() > 0) {
    timing.note = fmt::format("In one run of case {}, {}. That did not repeat.", planned.id,
                              text_of(first, planned.steps > 0));
  }
  return timing;
}

}  // namespace sil::examine
