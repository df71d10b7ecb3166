#include "host/runner/examination.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "host/runner/diagnosis.h"
#include "host/target/errors.h"
#include "host/verdict/pattern.h"
#include "proto/wire/poison.h"

namespace sil::runner {
namespace {

constexpr std::size_t kFlushRun = Subject::kFlushRun;

// With more wrong elements than this, their places are not looked into.
constexpr std::size_t kMostForPatterns = std::size_t{1} << 20;

// What an array that is less aligned than from cudaMalloc can cause.
bool may_be_due_to_alignment(const v1::Fault& fault) {
  return fault.kind() == v1::Fault::CRASH ||
         (fault.kind() == v1::Fault::CUDA_ERROR && !is_illegal_address(fault));
}

std::size_t first_differing(const Tensor& a, const Tensor& b) {
  const auto differing = std::mismatch(a.bytes().begin(), a.bytes().end(), b.bytes().begin()).first;
  return (differing - a.bytes().begin()) / size_of(a.scalar());
}

}  // namespace

Examination::Examination(Subject& subject, const verdict::Question& question, target::Job job)
    : subject_(subject), question_(question), job_(std::move(job)) {
  for (std::size_t i = 0; i < question.test.arguments.size(); ++i) {
    if (suite::is_output(question.test.arguments[i].role)) outputs_.push_back({i, {question, i}});
  }
  if (job_.results.empty()) job_ = subject_.run(question.planned, question.inputs);
  examine();
}

void Examination::examine() {
  for (std::size_t run = 0; run < kFlushRun; ++run) add_faults(run);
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
    if (subject_.is_on_gpu() && is_illegal_address(fault)) {
      v1::Run conditions = job_.request.runs(static_cast<int>(run));
      conditions.clear_output_offsets();
      located = locate_illegal_address(subject_, question_, conditions);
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

void Examination::find_unwritten() {
  for (Output& output : outputs_) {
    if (question_.test.arguments[output.argument].role != suite::Role::out) continue;
    const auto holding = [&](unsigned (*poison_of)(const v1::Run&)) {
      const auto poisoned = [&](int run) {
        return verdict::PoisonedOutput{
            job_.outputs[run][output.argument],
            static_cast<std::uint8_t>(poison_of(job_.request.runs(run)))};
      };
      return verdict::find_unwritten(poisoned(0), poisoned(1), kMostForPatterns);
    };
    const verdict::Unwritten untouched = holding([](const v1::Run& run) { return run.poison(); });
    output.is_unwritten = untouched.count > 0;
    if (output.is_unwritten) {
      add(unwritten_finding(output, untouched, "never written"));
    } else if (question_.test.kind == suite::Test::Kind::entry) {
      // An entry's real output is mostly a buffer of its own, which it copies back.
      const verdict::Unwritten copied = holding(wire::leftover_poison);
      if (copied.count == 0) continue;
      add(unwritten_finding(output, copied, "copied from memory that was never written"));
      findings_are_causes_ = false;
    }
  }
}

Finding Examination::unwritten_finding(const Output& output, const verdict::Unwritten& unwritten,
                                       const std::string& what) const {
  const verdict::Indexing& indexing = output.judge.indexing();
  const std::string first = indexing.text_of(unwritten.indices[0]);
  return {
      .kind = FindingKind::unwritten,
      .message = unwritten.count == 1
                     ? fmt::format("{} was {}", first, what)
                     : fmt::format("{} of the {} elements of {} were {}, first {}", unwritten.count,
                                   output.judge.want().count(), indexing.name(), what, first),
      .argument = indexing.name(),
      .hints = places_of(unwritten.indices, indexing)};
}

std::vector<std::string> Examination::places_of(const std::vector<std::size_t>& wrong,
                                                const verdict::Indexing& indexing) const {
  if (wrong.size() >= kMostForPatterns) return {};
  const auto& block = question_.planned.block;
  return verdict::patterns_of_place(wrong, indexing.shape(), {block.begin(), block.end()});
}

Finding Examination::explained_mismatch(const Output& output) const {
  Finding finding = *output.ruling->mismatch;
  const Tensor& got = job_.outputs[output.run][output.argument];
  const verdict::OutputJudge& judge = output.judge;
  const auto wrong = verdict::failing_indices(got, judge.want(), judge.bound(), kMostForPatterns);
  for (const auto& hints :
       {places_of(wrong, judge.indexing()),
        verdict::patterns_of_value(wrong, judge.indexing().shape(), got, judge.want())}) {
    finding.hints.insert(finding.hints.end(), hints.begin(), hints.end());
  }
  return finding;
}

void Examination::judge(std::size_t run) {
  if (!completed(run)) return;
  for (Output& output : outputs_) {
    if (output.is_unwritten) continue;
    const Tensor& got = job_.outputs[run][output.argument];
    if (output.ruling && same_bits(got, job_.outputs[output.run][output.argument])) continue;
    verdict::Ruling ruling = output.judge.judge(got);
    // The widest allowance that any run needed says whether the check could have failed.
    if (output.ruling) output.ruling->vacuous_because = ruling.vacuous_because;
    if (output.ruling &&
        (output.ruling->mismatch || ruling.result.ratio <= output.ruling->result.ratio)) {
      continue;
    }
    output.ruling = std::move(ruling);
    output.run = run;
  }
}

bool Examination::flush_run_needs_alignment() {
  v1::Run conditions = job_.request.runs(kFlushRun);
  const auto fails = [&](const target::Job& job, std::size_t run) {
    const auto& faults = job.results[run].faults();
    if (!faults.empty()) return std::all_of(faults.begin(), faults.end(), may_be_due_to_alignment);
    return std::any_of(outputs_.begin(), outputs_.end(), [&](Output& output) {
      const Tensor& got = job.outputs[run][output.argument];
      if (same_bits(got, job_.outputs[0][output.argument])) return false;
      return question_.test.deterministic || output.judge.judge(got).mismatch.has_value();
    });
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
    const Tensor& first = job_.outputs[0][output.argument];
    for (std::size_t run = 1; run < runs && completed(0) && completed(run); ++run) {
      const Tensor& other = job_.outputs[run][output.argument];
      if (same_bits(first, other)) continue;
      if (!output.ruling->mismatch || !output.judge.disagree(first, other, 2)) {
        note_slight_difference(output, first, other);
        continue;
      }
      add_tentative_faults();
      if (!has_a_cause) {
        add(explain_disagreement(subject_, question_, output.judge, output.argument, job_, run));
      }
      break;
    }
    if (output.ruling->mismatch) add(explained_mismatch(output));
  }
  if (!findings_.empty()) add_tentative_faults();
}

void Examination::note_slight_difference(Output& output, const Tensor& first, const Tensor& other) {
  const verdict::Indexing& indexing = output.judge.indexing();
  if (question_.test.deterministic) {
    const std::size_t at = first_differing(first, other);
    add({.kind = FindingKind::nondeterministic,
         .message =
             fmt::format("{} was {} in one run and {} in another, but the test is `deterministic`",
                         indexing.text_of(at), verdict::text_of(first.number(at), first.scalar()),
                         verdict::text_of(other.number(at), other.scalar())),
         .argument = indexing.name()});
  }
  if (question_.model.is_code_under_test() && output.judge.was_probed() &&
      output.judge.disagree(first, other, 0.25)) {
    output.ruling->vacuous_because = fmt::format(
        "{} varies from run to run, and so widens its own allowance; give the test a `reference` "
        "or "
        "a `tolerance`",
        indexing.name());
  }
}

CaseResult Examination::result() const {
  CaseResult result{.id = question_.planned.id, .params = question_.planned.params};
  for (std::size_t i = 0; i < question_.test.arguments.size(); ++i) {
    if (const auto& source = question_.planned.arguments[i].source) {
      result.inputs.emplace_back(question_.test.arguments[i].name, source->text);
    }
  }
  for (const Output& output : outputs_) {
    if (output.ruling) result.outputs.push_back(output.ruling->result);
  }
  if (completed(0)) result.target_seconds = job_.results[0].seconds();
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

Snapshot Examination::snapshot() const {
  Snapshot taken{.case_id = question_.planned.id};
  const auto add_array = [&](std::size_t argument, const char* suffix, const Tensor& tensor) {
    const verdict::Indexing indexing(question_.test, question_.planned, argument);
    taken.arrays.push_back({indexing.name() + suffix, indexing.shape(), tensor});
  };
  for (std::size_t i = 0; i < question_.inputs.size(); ++i) {
    if (suite::is_input(question_.test.arguments[i].role)) add_array(i, "", question_.inputs[i]);
  }
  for (const Output& output : outputs_) {
    add_array(output.argument, ".want", output.judge.want());
    if (!completed(output.run)) continue;
    add_array(output.argument, ".got", job_.outputs[output.run][output.argument]);
  }
  return taken;
}

bool Examination::doubts_want() const {
  return std::any_of(outputs_.begin(), outputs_.end(), [](const Output& output) {
    return output.ruling && (output.ruling->mismatch || output.judge.want_has_nan());
  });
}

std::map<std::string, std::optional<std::string>> Examination::vacuity() const {
  std::map<std::string, std::optional<std::string>> reasons;
  for (const Output& output : outputs_) {
    if (output.ruling) reasons[output.judge.indexing().name()] = output.ruling->vacuous_because;
  }
  return reasons;
}

std::optional<std::string> Examination::doubt_reference(bool anyway) {
  std::size_t longest_input = 0;
  for (const Tensor& input : question_.inputs)
    longest_input = std::max(longest_input, input.count());
  for (Output& output : outputs_) {
    if (!output.ruling || output.ruling->mismatch) continue;
    const Tensor& got = job_.outputs[output.run][output.argument];
    if (!output.judge.was_probed() && !(anyway && got.count() * 1024 <= longest_input)) continue;
    if (auto doubt = output.judge.doubt_reference(got)) return doubt;
  }
  return std::nullopt;
}

}  // namespace sil::runner
