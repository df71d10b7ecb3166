#include "host/examine/examination.h"

#include <algorithm>
#include <utility>

#include "host/examine/alignment.h"
#include "host/plan/selection.h"

namespace sil::examine {
namespace {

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

}  // namespace

void Examination::apply(const Checks& checks) {
  constexpr std::size_t kFlushRun = target::Subject::kFlushRun;
  const verdict::Question& question = evidence_.question;
  for (std::size_t i = 0; i < question.test.arguments.size(); ++i) {
    if (!suite::is_output(question.test.arguments[i].role)) continue;
    Output& output = evidence_.outputs.emplace_back();
    output.argument = i;
    if (question.want(i)) output.judge.emplace(question, i);
  }
  for (;;) {
    if (evidence_.job.results.empty())
      evidence_.job = evidence_.subject.run(question.planned, question.inputs);
    show_runs(checks, kFlushRun);
    if (!evidence_.is_clean() || !evidence_.is_well_formed() ||
        evidence_.job.results.size() <= kFlushRun)
      break;
    if (!concede_alignment_if_needed(evidence_, checks)) {
      show_runs(checks, kFlushRun + 1);
      break;
    }
    evidence_.job.results.clear();
    evidence_.runs_shown = 0;
    for (Output& output : evidence_.outputs) output.ruling.reset();
  }
  for (const auto& check : checks) check->conclude(evidence_);
  std::ranges::stable_sort(evidence_.findings, {},
                           [](const Finding& each) { return each.step.value_or(UINT32_MAX); });
}

void Examination::show_runs(const Checks& checks, std::size_t end) {
  const std::size_t first = std::exchange(evidence_.runs_shown, end);
  for (const auto& check : checks) check->screen(evidence_, first);
  for (std::size_t run = first; run < end && evidence_.is_well_formed(); ++run) {
    if (!evidence_.job.has_completed(run)) continue;
    arrange(run);
    if (!evidence_.question.test.has_judge) accept_unjudged();
    for (const auto& check : checks) check->judge(evidence_, run);
  }
}

void Examination::arrange(std::size_t run) {
  for (Output& output : evidence_.outputs) {
    output.got.resize(evidence_.job.outputs.size());
    output.got[run] = {};
    try {
      if (!output.is_unwritten)
        output.got[run] =
            evidence_.question.arrangement.arranged(evidence_.job.outputs[run], output.argument);
    } catch (const verdict::BadExtent& bad) {
      evidence_.add(bad);
    }
  }
}

void Examination::accept_unjudged() {
  for (Output& output : evidence_.outputs) {
    const std::string& name = evidence_.question.test.arguments[output.argument].name;
    output.ruling = verdict::Ruling{{.name = name, .method = "none"}};
  }
}

CaseResult Examination::result() const {
  CaseResult result = plan::identity_of(evidence_.question.test, evidence_.question.planned);
  for (const Output& output : evidence_.outputs) {
    if (output.ruling) result.outputs.push_back(output.ruling->result);
  }
  result.target_seconds = evidence_.seconds;
  result.bytes = bytes_moved_by(evidence_.question.test, evidence_.question.planned);
  result.steps = evidence_.step_times;
  if (evidence_.findings.empty()) {
    result.inconclusive = std::all_of(
        evidence_.outputs.begin(), evidence_.outputs.end(),
        [](const Output& output) { return !output.ruling || output.ruling->vacuous_because; });
    result.verdict = result.inconclusive ? Verdict::skip : Verdict::pass;
    if (evidence_.subject.is_whole_program()) result.printed = evidence_.job.results[0].printed;
    return result;
  }
  result.verdict = Verdict::skip;
  for (const Finding& finding : evidence_.findings) {
    result.verdict = std::max(result.verdict, verdict_of(finding.kind));
  }
  const auto faulty = std::find_if(evidence_.job.results.begin(), evidence_.job.results.end(),
                                   [](const auto& run) { return !run.faults.empty(); });
  result.printed =
      (faulty != evidence_.job.results.end() ? *faulty : evidence_.job.results[0]).printed;
  return result;
}

bool Examination::doubts_want() const {
  return std::any_of(evidence_.outputs.begin(), evidence_.outputs.end(), [](const Output& output) {
    if (!output.judge || output.got.empty() || output.is_unwritten) return false;
    // One that has no ruling has another extent.
    return !output.ruling || output.ruling->mismatch || output.judge->want_has_nan();
  });
}

std::vector<const verdict::Ruling*> Examination::rulings() const {
  std::vector<const verdict::Ruling*> rulings;
  for (const Output& output : evidence_.outputs) {
    if (output.ruling) rulings.push_back(&*output.ruling);
  }
  return rulings;
}

void Examination::measure_resolutions(CaseResult& result) try {
  auto next = result.outputs.begin();
  for (Output& output : evidence_.outputs) {
    if (!output.ruling) continue;
    OutputResult& measured = *next++;
    if (output.judge && !output.ruling->vacuous_because)
      measured.resolution = output.judge->measure_resolution();
  }
} catch (const std::bad_alloc&) {
  // The case has passed, and is not to fail for a figure.
  return;
}

std::optional<std::string> Examination::doubt_reference(bool anyway) {
  std::size_t longest_input = 0;
  for (const Tensor& input : evidence_.question.inputs)
    longest_input = std::max(longest_input, input.count());
  for (Output& output : evidence_.outputs) {
    if (!output.judge || !output.ruling || output.ruling->mismatch) continue;
    const Tensor& got = output.got[output.run];
    if (!output.judge->was_probed() && !(anyway && got.count() * 1024 <= longest_input)) continue;
    if (auto doubt = output.judge->doubt_reference(got)) return doubt;
  }
  return std::nullopt;
}

}  // namespace sil::examine
