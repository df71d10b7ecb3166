#include "host/examine/evidence.h"

#include <algorithm>

namespace sil::examine {

void Evidence::add(Finding finding) {
  for (const Finding& known : findings) {
    const bool same_place = known.lines.empty() || finding.lines.empty() ||
                            known.lines[0].line == finding.lines[0].line;
    if (known.kind == finding.kind && known.argument == finding.argument && same_place) return;
  }
  finding.case_id = question.planned.id;
  findings.push_back(std::move(finding));
}

void Evidence::add(const verdict::BadExtent& bad) {
  add({.kind = FindingKind::mismatch,
       .message = bad.what(),
       .argument = bad.argument,
       .step = question.planned.steps.label(bad.step)});
}

void Evidence::add_tentative_faults() {
  for (const target::RunResult& result : job.results) {
    for (const target::Fault& fault : result.faults) {
      if (fault.is_tentative) add(fault.finding);
    }
  }
}

bool Evidence::is_clean() const {
  return findings.empty() && std::ranges::none_of(outputs, &Output::is_mismatched);
}

bool Evidence::is_well_formed() const {
  return std::ranges::none_of(job.results[0].faults, [](const target::Fault& fault) {
    const FindingKind kind = fault.finding.kind;
    return kind == FindingKind::mismatch || kind == FindingKind::crash ||
           kind == FindingKind::build_error || kind == FindingKind::unsupported;
  });
}

std::vector<std::size_t> Evidence::runs_to_compare(const Output& output) const {
  std::vector<std::size_t> runs;
  if (!output.ruling || !job.has_completed(0) || !output.got[0]) return runs;
  const std::size_t end = output.dissenting_run.value_or(runs_shown);
  for (std::size_t run = 1; run < end && job.has_completed(run); ++run) {
    if (output.got[run]) runs.push_back(run);
  }
  return runs;
}

}  // namespace sil::examine
