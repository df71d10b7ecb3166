#include "host/passes/timing_pass.h"

#include <fmt/core.h>

#include "host/support/input_error.h"
#include "host/target/errors.h"
#include "host/timing/samples.h"
#include "host/timing/timeline.h"

namespace sil::passes {
namespace {

// The inputs of so many bytes of cases are held at once.
constexpr std::uint64_t kBytesInProcess = std::uint64_t{512} << 20;
// A single call is confirmed by the fastest of these, since noise only ever adds to it.
constexpr int kSingleCalls = 4;
// More would mostly repeat these.
constexpr std::size_t kMostFindings = 8;

target::Run run_for(target::Run::Purpose purpose) { return {.purpose = purpose}; }

[[noreturn]] void give_up(const std::string& message, const std::string& case_id = "") {
  throw target::TestStopped(
      {.kind = FindingKind::tool_error, .message = message, .case_id = case_id});
}

std::string text_of(const Method& method) {
  if (method.timer.empty()) return "that of an earlier release";
  if (!method.is_sampled()) return fmt::format("single calls by {}", method.timer);
  return fmt::format("samples by {} with a {} cache", method.timer, method.cache);
}

}  // namespace

void check_target(const Measuring& measuring, const target::Machine& machine) {
  if (measuring.baseline != nullptr) measuring.baseline->check(machine.info);
  if (measuring.is_asked_for() && !machine.measures)
    throw InputError("the board's agent is too old to measure; update it");
  if (measuring.tracing == Measuring::Tracing::required && !machine.is_gpu())
    throw InputError(
        "--trace needs a GPU, but the target is the CPU, whose times are not GPU times");
}

const char* timer_for(const suite::Test& test, const target::Machine& machine) {
  if (!machine.is_gpu()) return timer::kEmulation;
  // An older agent times in a way of its own.
  if (!machine.measures) return "";
  return test.kind == suite::Test::Kind::kernel ? timer::kEvents : timer::kWallClock;
}

TimingPass::TimingPass(const suite::Test& test, std::vector<Group> groups, Target target,
                       const Measuring& measuring, TestResult& result,
                       std::function<void()> on_sampled)
    : test_(test),
      groups_(std::move(groups)),
      target_(target),
      measuring_(measuring),
      result_(result),
      on_sampled_(std::move(on_sampled)) {
  for (CaseResult& each : result.cases) {
    if (each.verdict == Verdict::pass) passed_[each.id].result = &each;
  }
  for (const Group& group : groups_) {
    for (const plan::Case& planned : group.cases) {
      if (const auto found = passed_.find(planned.id); found != passed_.end())
        found->second = {&group, &planned, found->second.result};
    }
  }
}

void TimingPass::run() {
  try {
    if (measuring_.samples()) sample();
    if (measuring_.tracing == Measuring::Tracing::required) trace();
    if (measuring_.tracing == Measuring::Tracing::entries_if_possible) trace_if_possible();
    if (measuring_.baseline != nullptr) hold_against_baseline();
  } catch (target::TestStopped& stopped) {
    // The code has passed, so whatever stops it now says nothing certain about it.
    stopped.finding.kind = FindingKind::tool_error;
    result_.add(stopped.finding);
  } catch (const std::bad_alloc&) {
    result_.add(Finding{.kind = FindingKind::tool_error,
                        .message = "memory ran out while it was measured"});
  }
}

void TimingPass::run(const Group& group, const Cases& cases, Pass pass, const OnCase& on_case) {
  target::Open open = group.built.open;
  const bool is_without_cupti =
      pass == Pass::single_calls || (pass == Pass::samples && measuring_.without_cupti);
  open.meter =
      is_without_cupti ? target::Open::Meter::without_cupti : target::Open::Meter::with_cupti;
  for (auto first = cases.begin(), last = first; first != cases.end(); first = last) {
    std::uint64_t bytes = (*last++)->total_bytes;
    while (last != cases.end() && (bytes += (*last)->total_bytes) <= kBytesInProcess) ++last;
    // Making inputs may take a worker, and a small board has room for only one.
    const std::vector<Tensors> inputs = group.inputs_of({first, last});
    target::Subject subject(test_, target_.agent, open, group.convention, target_.machine,
                            target_.arena);
    if (pass == Pass::samples) note_method(subject.no_cupti());
    for (auto planned = first; planned != last; ++planned) {
      on_case(*passed_.at((*planned)->id).result, [&](const target::Run& conditions) {
        target::Job job = subject.run(**planned, inputs[planned - first], {conditions});
        if (const target::Fault* fault = job.results[0].certain_fault()) {
          give_up(fmt::format("it passed, but could not be {}: {}",
                              pass == Pass::trace ? "traced" : "measured", fault->cause),
                  (*planned)->id);
        }
        return job;
      });
    }
  }
}

void TimingPass::note_method(const std::string& no_cupti) {
  Method& method = result_.method;
  const bool was_noted = method.is_sampled();
  method.cache = measuring_.cache;
  if (method.timer == timer::kEmulation) return;
  if (was_noted && method.no_cupti.empty() != no_cupti.empty())
    give_up("CUPTI worked in some processes and not in others: " + method.no_cupti + no_cupti);
  method.no_cupti = no_cupti;
  if (measuring_.needs_cupti && !method.no_cupti.empty())
    give_up("CUPTI was asked for, but can't be used: " + method.no_cupti);
  if (method.no_cupti.empty() && test_.kind == suite::Test::Kind::kernel)
    method.timer = timer::kCupti;
}

void TimingPass::sample() {
  for (const Group& group : groups_) {
    Cases cases;
    for (const plan::Case& planned : group.cases) {
      if (passed_.contains(planned.id) && (planned.is_worth_timing() || group.cases.size() == 1))
        cases.push_back(&planned);
    }
    sample(group, cases);
  }
}

void TimingPass::sample(const Group& group, const Cases& cases) {
  target::Run sampling = run_for(target::Run::Purpose::sample);
  sampling.cold_cache = measuring_.cache == "cold";
  run(group, cases, Pass::samples, [&](CaseResult& judged, const RunOnce& run_once) {
    const target::Job job = run_once(sampling);
    const timing::Samples& samples = job.results[0].samples;
    if (samples.calls.empty()) throw target::TargetLost("the agent sent no samples");
    if (samples.was_shared) shared_.insert(&judged);
    judged.sampled = timing::summary_of(samples, target_.machine.info.conditions, job.conditions);
    if (samples.copy_bytes_per_second > 0)
      result_.method.copy_bytes_per_second = samples.copy_bytes_per_second;
    if (!job.conditions.empty()) result_.conditions = job.conditions.back();
    on_sampled_();
  });
}

// The first case is sampled beforehand, which raises the GPU's clock and shows whether it is
// shared.
void TimingPass::time_singly(const Group& group, const Cases& cases) {
  const bool is_kernel = test_.kind == suite::Test::Kind::kernel;
  bool is_shared = false;
  run(group, cases, Pass::single_calls, [&](CaseResult& judged, const RunOnce& run_once) {
    if (judged.id == cases[0]->id)
      is_shared = run_once(run_for(target::Run::Purpose::sample)).results[0].samples.was_shared;
    if (is_shared) shared_.insert(&judged);
    double seconds = INFINITY;
    for (int call = 0; call < kSingleCalls; ++call) {
      target::Run timed =
          run_for(is_kernel ? target::Run::Purpose::check : target::Run::Purpose::time);
      timed.placement =
          call % 2 == 0 ? target::Run::Placement::front : target::Run::Placement::back;
      seconds = std::min(seconds, run_once(timed).results[0].seconds);
    }
    judged.target_seconds = seconds;
  });
}

void TimingPass::trace() {
  const auto largest =
      std::max_element(passed_.begin(), passed_.end(), [](const auto& a, const auto& b) {
        return std::pair(!a.second.planned->is_added(), a.second.planned->total_bytes) <
               std::pair(!b.second.planned->is_added(), b.second.planned->total_bytes);
      });
  if (largest == passed_.end()) return;
  run(*largest->second.group, {largest->second.planned}, Pass::trace,
      [&](CaseResult& judged, const RunOnce& run_once) {
        const target::Job job = run_once(run_for(target::Run::Purpose::trace));
        result_.timeline = timing::timeline_of(job.results[0].trace);
        result_.timeline->case_id = judged.id;
        for (Timeline::Span& span : result_.timeline->spans) {
          if (span.kind == "function") span.name = test_.function;
        }
        if (test_.kind == suite::Test::Kind::kernel) return;
        for (const target::LaunchedKernel& launched : job.results[0].kernels)
          result_.add(largest->second.group->built.use_of(launched, ""));
      });
}

void TimingPass::trace_if_possible() {
  if (result_.method.timer != timer::kWallClock) return;
  try {
    trace();
  } catch (const target::TestStopped& stopped) {
    result_.notes.push_back(fmt::format("It has no timeline: {}.", stopped.finding.message));
  }
}

timing::CasePairs TimingPass::remeasure(const timing::CasePairs& suspects) {
  shared_.clear();
  for (const Group& group : groups_) {
    Cases cases;
    for (const auto& suspect : suspects) {
      const Passed& passed = passed_.at(suspect.second->id);
      if (passed.group == &group) cases.push_back(passed.planned);
    }
    if (measuring_.samples()) {
      sample(group, cases);
    } else {
      time_singly(group, cases);
    }
  }
  timing::CasePairs disturbed = suspects;
  std::erase_if(disturbed, [&](const auto& pair) { return !shared_.contains(pair.second); });
  return disturbed;
}

void TimingPass::hold_against_baseline() {
  const TestResult* before = measuring_.baseline->find(test_.suite, test_.name);
  if (before == nullptr || timing::passed_in_both(*before, result_).empty()) {
    result_.notes.emplace_back(
        "None of its cases has passed in the baseline, so none is compared.");
    return;
  }
  timing::set_beside(*before, measuring_.baseline->has_same_seed(), result_);
  if (result_.method.timer != timer::kEmulation) judge_times(*before);
}

void TimingPass::judge_times(const TestResult& before) {
  const Method& method = result_.method;
  if (method.timer != before.method.timer || method.cache != before.method.cache ||
      method.no_cupti.empty() != before.method.no_cupti.empty()) {
    for (CaseResult& each : result_.cases) {
      if (each.before) each.before = {.ratio = each.before->ratio};
    }
    give_up(fmt::format("the baseline was timed by another method: {}, but this run has {}{}",
                        text_of(before.method), text_of(method),
                        method.no_cupti.empty() ? "" : "; no CUPTI: " + method.no_cupti));
  }
  std::vector<Finding> findings =
      timing::judge_times(timing::passed_in_both(before, result_), method, measuring_.threshold,
                          [&](const timing::CasePairs& suspects) { return remeasure(suspects); });
  if (findings.empty()) return;
  findings[0].hints = timing::changes_between(before, result_);
  findings.resize(std::min(findings.size(), kMostFindings));
  for (Finding& finding : findings) result_.add(std::move(finding));
}

}  // namespace sil::passes
