#include "host/examine/examination.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "host/examine/call_time.h"
#include "host/explain/diagnosis.h"
#include "host/explain/wrong_places.h"
#include "host/plan/selection.h"
#include "host/target/errors.h"

namespace sil::examine {
namespace {

constexpr std::size_t kFlushRun = target::Subject::kFlushRun;

// What an array that is less aligned than from cudaMalloc can cause.
bool may_be_due_to_alignment(const v1::Fault& fault) {
  return fault.kind() == v1::Fault::CRASH ||
         (fault.kind() == v1::Fault::CUDA_ERROR && !explain::is_illegal_address(fault));
}

bool has_bad_form(const v1::RunResult& run) {
  return std::any_of(run.faults().begin(), run.faults().end(), [](const v1::Fault& fault) {
    return fault.kind() == v1::Fault::MISMATCH || fault.kind() == v1::Fault::CRASH ||
           fault.kind() == v1::Fault::BUILD_ERROR || fault.kind() == v1::Fault::UNSUPPORTED;
  });
}

std::uint64_t bytes_moved_by(const suite::Test& test, const plan::Case& planned) {
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < test.arguments.size(); ++i) {
    const suite::Role role = test.arguments[i].role;
    if (planned.arguments[i].shape.empty()) continue;
    bytes +=
        planned.arguments[i].bytes * (int{suite::is_input(role)} + int{suite::is_output(role)});
  }
  return bytes;
}

std::size_t first_differing(const Tensor& a, const Tensor& b) {
  const auto differing = std::mismatch(a.bytes().begin(), a.bytes().end(), b.bytes().begin()).first;
  return (differing - a.bytes().begin()) / size_of(a.scalar());
}

}  // namespace

Examination::Examination(target::Subject& subject, const verdict::Question& question,
                         Checker* checker, target::Job job)
    : subject_(subject), question_(question), checker_(checker), job_(std::move(job)) {
  for (std::size_t i = 0; i < question.test.arguments.size(); ++i) {
    if (!suite::is_output(question.test.arguments[i].role)) continue;
    Output& output = outputs_.emplace_back(Output{i});
    if (question.want(i)) output.judge.emplace(question, i);
  }
  if (job_.results.empty()) job_ = subject_.run(question.planned, question.inputs);
  examine();
  time();
  std::stable_sort(findings_.begin(), findings_.end(), [](const Finding& a, const Finding& b) {
    return a.step.value_or(UINT32_MAX) < b.step.value_or(UINT32_MAX);
  });
}

void Examination::examine() {
  for (std::size_t run = 0; run < kFlushRun; ++run) add_faults(run);
  // What did not come back as it should is not looked into.
  if (has_bad_form(job_.results[0])) return add_tentative_faults();
  if (completed(0) && completed(1)) find_unwritten();
  for (std::size_t run = 0; run < kFlushRun; ++run) judge(run);
  if (!is_clean() || job_.results.size() <= kFlushRun) return compare_runs(kFlushRun);
  if (flush_run_needs_alignment()) {
    job_ = subject_.run(question_.planned, question_.inputs);
    for (Output& output : outputs_) output.ruling.reset();
    return examine();
  }
  add_faults(kFlushRun);
  judge(kFlushRun);
  compare_runs(kFlushRun + 1);
}

void Examination::time() {
  if (!completed(0)) return;
  Timing timing = time_case(question_, job_.results, findings_.empty(), subject_);
  seconds_ = timing.seconds;
  times_ = std::move(timing.steps);
  note_ = std::move(timing.note);
  for (Finding& finding : timing.findings) add(std::move(finding));
}

bool Examination::completed(std::size_t run) const {
  return run < job_.results.size() && job_.results[run].completed();
}

bool Examination::is_clean() const {
  return findings_.empty() &&
         std::none_of(outputs_.begin(), outputs_.end(),
                      [](const auto& output) { return output.ruling && output.ruling->mismatch; });
}

void Examination::add(Finding finding) {
  for (const Finding& known : findings_) {
    const bool same_place = known.lines.empty() || finding.lines.empty() ||
                            known.lines[0].line == finding.lines[0].line;
    if (known.kind == finding.kind && known.argument == finding.argument && same_place) return;
  }
  finding.case_id = question_.planned.id;
  findings_.push_back(std::move(finding));
}

void Examination::add_faults(std::size_t run) {
  if (run >= job_.results.size()) return;
  for (const v1::Fault& fault : job_.results[run].faults()) {
    if (fault.tentative()) continue;
    std::optional<Finding> located;
    if (subject_.is_on_gpu() && explain::is_illegal_address(fault)) {
      v1::Run conditions = job_.request.runs(static_cast<int>(run));
      conditions.clear_output_offsets();
      located = explain::locate_illegal_address(subject_, question_, job_.request, conditions);
    }
    add(located.value_or(target::finding_from(fault)));
  }
}

void Examination::add_tentative_faults() {
  for (const v1::RunResult& result : job_.results) {
    for (const v1::Fault& fault : result.faults()) {
      if (fault.tentative()) add(target::finding_from(fault));
    }
  }
}

void Examination::add(const verdict::BadExtent& bad) {
  Finding finding{.kind = FindingKind::mismatch, .message = bad.what(), .argument = bad.argument};
  if (question_.planned.steps > 0) finding.step = bad.step;
  add(std::move(finding));
}

void Examination::find_unwritten() {
  for (Output& output : outputs_) {
    if (question_.test.arguments[output.argument].role != suite::Role::out) continue;
    try {
      const auto unwritten = explain::find_unwritten_in(question_, job_, output.argument);
      if (!unwritten) continue;
      add(unwritten->finding);
      output.is_unwritten = !unwritten->is_copy;
      if (unwritten->is_copy) findings_are_causes_ = false;
    } catch (const verdict::BadExtent& bad) {
      add(bad);
    }
  }
}

void Examination::arrange(std::size_t run) {
  for (Output& output : outputs_) {
    output.got.resize(job_.outputs.size());
    output.got[run] = {};
    try {
      if (!output.is_unwritten)
        output.got[run] = question_.arrangement.arranged(job_.outputs[run], output.argument);
    } catch (const verdict::BadExtent& bad) {
      add(bad);
    }
  }
}

void Examination::judge(std::size_t run) {
  if (!completed(run)) return;
  arrange(run);
  for (Output& output : outputs_) {
    const Tensor& got = output.got[run];
    if (!got || !output.judge || (output.ruling && same_bits(got, output.got[output.run])))
      continue;
    verdict::Ruling ruling = output.judge->judge(got);
    // The widest allowance that any run needed says whether the check could have failed.
    if (output.ruling) output.ruling->vacuous_because = ruling.vacuous_because;
    if (output.ruling &&
        (output.ruling->mismatch || ruling.result.ratio <= output.ruling->result.ratio)) {
      continue;
    }
    output.ruling = std::move(ruling);
    output.run = run;
  }
  check(run);
}

// It is spared outputs that are known to be wrong, which it need not survive.
void Examination::check(std::size_t run) {
  const auto is_as_at_first = [&](const Output& output) {
    return output.got[0] && same_bits(output.got[run], output.got[0]);
  };
  if (checker_ == nullptr || !is_clean() ||
      (run > 0 && std::all_of(outputs_.begin(), outputs_.end(), is_as_at_first)))
    return;
  const Tensors& outputs = job_.outputs[run];
  std::optional<Finding> refusal = checker_->judge(question_.planned, question_.inputs, outputs);
  for (Output& output : outputs_) {
    if (output.judge || (output.ruling && !refusal)) continue;
    output.ruling = verdict::Ruling{
        {question_.test.arguments[output.argument].name, {}, refusal ? INFINITY : 0.0, 0, "check"}};
    output.run = run;
    if (!refusal)
      output.ruling->vacuous_because =
          checker_->vacuity(question_.planned, question_.inputs, outputs, output.argument);
  }
  if (refusal) add(*std::move(refusal));
}

bool Examination::flush_run_needs_alignment() {
  v1::Run conditions = job_.request.runs(kFlushRun);
  const auto fails = [&](const target::Job& job, std::size_t run) {
    const auto& faults = job.results[run].faults();
    if (!faults.empty()) return std::all_of(faults.begin(), faults.end(), may_be_due_to_alignment);
    bool differs = false;
    for (Output& output : outputs_) {
      try {
        const Tensor got = question_.arrangement.arranged(job.outputs[run], output.argument);
        if (same_bits(got, output.got[0])) continue;
        differs = true;
        if (question_.test.deterministic || (output.judge && output.judge->judge(got).mismatch))
          return true;
      } catch (const verdict::BadExtent&) {
        return true;
      }
    }
    return differs && checker_ != nullptr &&
           checker_->judge(question_.planned, question_.inputs, job.outputs[run]);
  };
  if (!fails(job_, kFlushRun)) return false;
  // A fault that comes and goes has another cause. This one needs no second try.
  constexpr unsigned kMisalignedAddress = 716;
  const auto& faults = job_.results[kFlushRun].faults();
  const bool is_certain = !faults.empty() && faults[0].cuda_error() == kMisalignedAddress;
  conditions.clear_output_offsets();
  return (is_certain ||
          fails(subject_.run(question_.planned, question_.inputs, {conditions}), 0)) &&
         subject_.concede_alignment(conditions);
}

void Examination::compare_runs(std::size_t runs) {
  const bool has_a_cause = !findings_.empty() && findings_are_causes_;
  for (Output& output : outputs_) {
    if (!output.ruling) continue;
    for (std::size_t run = 1; run < runs && completed(0) && completed(run); ++run) {
      if (output.got[0] && output.got[run] && !compare_runs(output, run, has_a_cause)) break;
    }
    if (output.ruling->mismatch) {
      add(explain::with_patterns(*output.ruling->mismatch, question_.planned, *output.judge,
                                 output.got[output.run]));
    }
  }
  // A lack of memory says nothing of the code, and so confirms no suspicion.
  const auto is_of_code = [](const Finding& each) {
    return each.kind != FindingKind::out_of_memory;
  };
  if (std::any_of(findings_.begin(), findings_.end(), is_of_code)) add_tentative_faults();
}

bool Examination::compare_runs(Output& output, std::size_t other, bool has_a_cause) {
  const Tensor& first = output.got[0];
  if (output.ruling->mismatch && output.judge->disagree(first, output.got[other], 2)) {
    add_tentative_faults();
    if (!has_a_cause)
      add(explain::explain_disagreement(subject_, question_, *output.judge, output.argument, job_,
                                        other));
    return false;
  }
  if (question_.test.deterministic) require_same_bits(output, other);
  if (output.judge && question_.model.is_code_under_test() && output.judge->was_probed() &&
      output.judge->disagree(first, output.got[other], 0.25)) {
    output.ruling->vacuous_because = fmt::format(
        "{} varies from run to run, and so widens its own allowance; give the test a `reference` "
        "or a `tolerance`",
        output.judge->indexing().name());
  }
  return true;
}

// In the order that the rows came in.
void Examination::require_same_bits(const Output& output, std::size_t other) {
  const verdict::Places places = question_.arrangement.places_in(job_.outputs[0], output.argument);
  const Tensor first = verdict::gathered(job_.outputs[0][output.argument], places);
  const Tensor second = verdict::gathered(job_.outputs[other][output.argument], places);
  if (same_bits(first, second)) return;
  const verdict::Indexing indexing(question_.test, question_.planned, output.argument, places);
  const std::size_t at = first_differing(first, second);
  add({.kind = FindingKind::nondeterministic,
       .message =
           fmt::format("{} was {} in one run and {} in another, but the test is `deterministic`",
                       indexing.text_of(at), verdict::text_of(first.number(at), first.scalar()),
                       verdict::text_of(second.number(at), second.scalar())),
       .argument = indexing.name(),
       .step = indexing.step_of(at)});
}

CaseResult Examination::result() const {
  CaseResult result = plan::identity_of(question_.test, question_.planned);
  for (const Output& output : outputs_) {
    if (output.ruling) result.outputs.push_back(output.ruling->result);
  }
  result.target_seconds = seconds_;
  result.bytes = bytes_moved_by(question_.test, question_.planned);
  result.steps = times_;
  if (findings_.empty()) {
    result.inconclusive = std::all_of(outputs_.begin(), outputs_.end(), [](const Output& output) {
      return !output.ruling || output.ruling->vacuous_because;
    });
    result.verdict = result.inconclusive ? Verdict::skip : Verdict::pass;
    return result;
  }
  result.verdict = Verdict::skip;
  for (const Finding& finding : findings_) {
    result.verdict = std::max(result.verdict, verdict_of(finding.kind));
  }
  const auto faulty = std::find_if(job_.results.begin(), job_.results.end(),
                                   [](const auto& run) { return !run.faults().empty(); });
  result.printed = (faulty != job_.results.end() ? *faulty : job_.results[0]).printed();
  return result;
}

bool Examination::doubts_want() const {
  return std::any_of(outputs_.begin(), outputs_.end(), [](const Output& output) {
    if (!output.judge || output.got.empty() || output.is_unwritten) return false;
    // One that has no ruling has another extent.
    return !output.ruling || output.ruling->mismatch || output.judge->want_has_nan();
  });
}

std::map<std::string, std::optional<std::string>> Examination::vacuity() const {
  std::map<std::string, std::optional<std::string>> reasons;
  for (const Output& output : outputs_) {
    if (output.ruling) reasons[output.ruling->result.name] = output.ruling->vacuous_because;
  }
  return reasons;
}

std::optional<std::string> Examination::doubt_reference(bool anyway) {
  std::size_t longest_input = 0;
  for (const Tensor& input : question_.inputs)
    longest_input = std::max(longest_input, input.count());
  for (Output& output : outputs_) {
    if (!output.judge || !output.ruling || output.ruling->mismatch) continue;
    const Tensor& got = output.got[output.run];
    if (!output.judge->was_probed() && !(anyway && got.count() * 1024 <= longest_input)) continue;
    if (auto doubt = output.judge->doubt_reference(got)) return doubt;
  }
  return std::nullopt;
}

}  // namespace sil::examine
