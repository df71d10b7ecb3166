#include "host/passes/timing_pass.h"

#include <fmt/core.h>

#include "host/support/input_error.h"
#include "host/target/errors.h"
#include "host/target/target_info.h"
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

v1::Run run_for(v1::Run::Purpose purpose) {
  v1::Run run;
  run.set_poison(0xFF);
  run.set_purpose(purpose);
  return run;
}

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

void check_target(const Measuring& measuring, const v1::Description& target) {
  if (measuring.baseline != nullptr) measuring.baseline->check(target::info_of(target));
  if (measuring.is_asked_for() && !target.device().measures())
    throw InputError("the board's agent is too old to measure; update it");
  if (measuring.tracing == Measuring::Tracing::required &&
      target.device().kind() != v1::Device::GPU)
    throw InputError(
        "--trace needs a GPU, but the target is the CPU, whose times are not GPU times");
}

const char* timer_for(const suite::Test& test, const v1::Device& device) {
  if (device.kind() != v1::Device::GPU) return timer::kEmulation;
  // An older agent times in a way of its own.
  if (!device.measures()) return "";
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
  v1::Open open = group.open;
  open.mutable_meter()->set_without_cupti(pass == Pass::single_calls ||
                                          (pass == Pass::samples && measuring_.without_cupti));
  for (auto first = cases.begin(), last = first; first != cases.end(); first = last) {
    std::uint64_t bytes = (*last++)->total_bytes;
    while (last != cases.end() && (bytes += (*last)->total_bytes) <= kBytesInProcess) ++last;
    // Making inputs may take a worker, and a small board has room for only one.
    const std::vector<Tensors> inputs = group.inputs_of({first, last});
    target::Subject subject(test_, target_.agent, open, group.convention,
                            target_.description.device(), target_.arena);
    if (pass == Pass::samples) note_method(subject.loaded());
    for (auto planned = first; planned != last; ++planned) {
      on_case(*passed_.at((*planned)->id).result, [&](const v1::Run& conditions) {
        target::Job job = subject.run(**planned, inputs[planned - first], {conditions});
        for (const v1::Fault& fault : job.results[0].faults()) {
          if (fault.tentative()) continue;
          give_up(fmt::format("it passed, but could not be {}: {}",
                              pass == Pass::trace ? "traced" : "measured", fault.message()),
                  (*planned)->id);
        }
        return job;
      });
    }
  }
}

void TimingPass::note_method(const v1::Loaded& loaded) {
  Method& method = result_.method;
  const bool was_noted = method.is_sampled();
  method.cache = measuring_.cache;
  if (method.timer == timer::kEmulation) return;
  if (was_noted && method.no_cupti.empty() != loaded.no_cupti().empty())
    give_up("CUPTI worked in some processes and not in others: " + method.no_cupti +
            loaded.no_cupti());
  method.no_cupti = loaded.no_cupti();
  if (measuring_.needs_cupti && !method.no_cupti.empty())
    give_up("CUPTI was asked for, but can't be used: " + method.no_cupti);
  if (method.no_cupti.empty() && test_.kind == suite::Test::Kind::kernel)
    method.timer = timer::kCupti;
}

void TimingPass::sample() {
  for (const Group& group : groups_) {
    Cases cases;
    for (const plan::Case& planned : group.cases) {
      if (passed_.contains(planned.id)) cases.push_back(&planned);
    }
    sample(group, cases);
  }
}

void TimingPass::sample(const Group& group, const Cases& cases) {
  v1::Run sampling = run_for(v1::Run::SAMPLE);
  sampling.set_cold_cache(measuring_.cache == "cold");
  run(group, cases, Pass::samples, [&](CaseResult& judged, const RunOnce& run_once) {
    const target::Job job = run_once(sampling);
    const v1::Samples& samples = job.results[0].samples();
    if (samples.calls().empty()) throw target::TargetLost("the agent sent no samples");
    if (samples.was_shared()) shared_.insert(&judged);
    std::vector<Conditions> during;
    during.reserve(job.conditions.size());
    for (const v1::Conditions& told : job.conditions) during.push_back(target::conditions_of(told));
    judged.sampled = timing::summary_of(
        samples, target::conditions_of(target_.description.conditions()), during);
    if (samples.copy_bytes_per_second() > 0)
      result_.method.copy_bytes_per_second = samples.copy_bytes_per_second();
    if (!during.empty()) result_.conditions = during.back();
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
      is_shared = run_once(run_for(v1::Run::SAMPLE)).results[0].samples().was_shared();
    if (is_shared) shared_.insert(&judged);
    double seconds = INFINITY;
    for (int call = 0; call < kSingleCalls; ++call) {
      v1::Run timed = run_for(is_kernel ? v1::Run::CHECK : v1::Run::TIME);
      timed.set_placement(call % 2 == 0 ? v1::Run::FRONT : v1::Run::BACK);
      seconds = std::min(seconds, run_once(timed).results[0].seconds());
    }
    judged.target_seconds = seconds;
  });
}

void TimingPass::trace() {
  const auto largest =
      std::max_element(passed_.begin(), passed_.end(), [](const auto& a, const auto& b) {
        return a.second.planned->total_bytes < b.second.planned->total_bytes;
      });
  if (largest == passed_.end()) return;
  run(*largest->second.group, {largest->second.planned}, Pass::trace,
      [&](CaseResult& judged, const RunOnce& run_once) {
        const target::Job job = run_once(run_for(v1::Run::TRACE));
        result_.timeline = timing::timeline_of(job.results[0].timeline());
        result_.timeline->case_id = judged.id;
        for (Timeline::Span& span : result_.timeline->spans) {
          if (span.kind == "function") span.name = test_.function;
        }
        if (test_.kind == suite::Test::Kind::kernel) return;
        for (const v1::KernelUse& use : job.results[0].kernels())
          result_.add(timing::kernel_of(use, "", largest->second.group->build));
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
