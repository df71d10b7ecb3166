#include "host/examine/alignment.h"

#include <algorithm>

#include "host/explain/diagnosis.h"

namespace sil::examine {
namespace {

// What an array that is less aligned than from cudaMalloc can cause.
bool may_be_due_to_alignment(const target::Fault& fault) {
  return fault.finding.kind == FindingKind::crash || explain::is_unspecified_failure(fault) ||
         (fault.finding.kind == FindingKind::cuda_error && !explain::is_illegal_address(fault));
}

bool fails_like_misalignment(Evidence& evidence, const Checks& checks, const target::Job& job,
                             std::size_t run) try {
  const std::vector<target::Fault>& faults = job.results[run].faults;
  if (!faults.empty()) return std::ranges::all_of(faults, may_be_due_to_alignment);
  bool differs = false;
  for (const Evidence::Output& output : evidence.outputs)
    differs |= !same_bits(evidence.question.arrangement.arranged(job.outputs[run], output.argument),
                          output.got[0]);
  return differs && std::ranges::any_of(checks, [&](const auto& check) {
           return check->rejects(evidence, job.outputs[run]);
         });
} catch (const verdict::BadExtent&) {
  return true;
}

}  // namespace

bool concede_alignment_if_needed(Evidence& evidence, const Checks& checks) {
  constexpr std::size_t kFlushRun = target::Subject::kFlushRun;
  if (!fails_like_misalignment(evidence, checks, evidence.job, kFlushRun)) return false;
  const target::Run& flush = evidence.job.runs[kFlushRun];
  const std::vector<target::Fault>& faults = evidence.job.results[kFlushRun].faults;
  // A fault that comes and goes has another cause. A misaligned address needs no second try.
  if (faults.empty() || !explain::is_misaligned(faults[0])) {
    // This error may also come from a guard page, and then it goes with them.
    const bool may_be_stray = !faults.empty() && explain::is_unspecified_failure(faults[0]);
    const target::Job again = evidence.subject.run(
        evidence.question.planned, evidence.question.inputs,
        {may_be_stray ? explain::without_guard_pages(evidence.job, kFlushRun) : flush});
    if (!fails_like_misalignment(evidence, checks, again, 0)) return false;
  }
  return evidence.subject.concede_alignment(flush);
}

}  // namespace sil::examine
