#include "host/examine/tally.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/explain/error_map.h"

namespace sil::examine {
namespace {

// More would mostly repeat these, and each costs the whole allowance.
constexpr std::size_t kMostFailedCases = 8;

constexpr std::size_t kMostMaps = 4;

constexpr std::size_t kCasesAskedAboutReference = 6;

// Room for the cases that shrinking adds, so that the list is not moved for them.
constexpr std::size_t kShrunkCases = 64;

// Neighbours take turns at a few distributions, so one of the last has the same inputs.
void share_inputs(CaseResult& result, const std::vector<CaseResult>& earlier) {
  constexpr std::size_t kLookedAt = 16;
  for (std::size_t back = 1; back <= std::min(earlier.size(), kLookedAt); ++back) {
    const auto& inputs = earlier[earlier.size() - back].inputs;
    if (inputs != result.inputs) continue;
    result.inputs = inputs;
    return;
  }
}

std::size_t end_of_core(const std::vector<plan::Case>& cases) {
  const auto last =
      std::find_if_not(cases.rbegin(), cases.rend(), std::mem_fn(&plan::Case::is_added));
  return last == cases.rend() ? cases.size() : cases.rend() - last;
}

}  // namespace

Tally::Tally(const plan::PlannedTest& planned)
    : planned_(planned),
      result_{.suite = planned.test.suite, .line = planned.test.line, .name = planned.test.name},
      planned_cases_(planned.cases.size()),
      end_of_core_(end_of_core(planned.cases)),
      saves_arrays_(planned.saves_arrays),
      omissions_(planned),
      evidence_(planned) {}

bool Tally::add(Examination& examination, CaseResult result) {
  const bool is_last = ++cases_done_ == end_of_core_;
  result_.cases.reserve(planned_cases_ + kShrunkCases);
  share_inputs(result, result_.cases.items());
  if (examination.findings().empty()) evidence_.add(examination, result);
  result_.cases.push_back(std::move(result));
  if (const auto omission = examination.omission()) {
    omissions_.add(examination.planned(), *omission);
    return true;
  }
  const bool is_first_failure = failed_cases_ == 0 && result_.cases.back().verdict == Verdict::fail;
  if (is_first_failure || (is_last && !snapshot_)) result_.signals = examination.signals();
  if (examination.note() && result_.notes.size() < kMostFailedCases)
    result_.notes.push_back(*examination.note());
  for (const target::RunResult& run : examination.job().results) {
    for (const std::string& sentence : run.unchecked) note(sentence);
    waived_.insert(run.waived.begin(), run.waived.end());
  }
  if (!examination.findings().empty()) {
    if (is_first_failure) {
      snapshot_ = examination.snapshot();
      to_shrink_ = examination.planned();
    }
    const auto& found = examination.findings();
    result_.findings.insert(result_.findings.end(), found.begin(), found.end());
    return ++failed_cases_ < kMostFailedCases && !examination.lost_worker() &&
           result_.cases.back().verdict == Verdict::fail;
  }
  if (is_last && saves_arrays_ && !snapshot_) snapshot_ = examination.snapshot();
  // Cases grow, and so do the reference's errors, so the last ones are worth asking about.
  if (cases_done_ <= end_of_core_ && end_of_core_ - cases_done_ < kCasesAskedAboutReference &&
      failed_cases_ == 0) {
    if (auto doubt = examination.doubt_reference(is_last)) doubt_ = std::move(doubt);
  }
  return true;
}

bool Tally::add_shrunk(Examination& examination, CaseResult result) {
  result.from_shrinking = true;
  result_.cases.push_back(std::move(result));
  if (result_.cases.back().verdict != Verdict::fail) return false;
  snapshot_ = examination.snapshot();
  result_.signals = examination.signals();
  const auto& found = examination.findings();
  result_.findings.insert(result_.findings.begin(), found.begin(), found.end());
  return true;
}

bool Tally::has_timed_out() const {
  return std::any_of(result_.findings.begin(), result_.findings.end(),
                     [](const Finding& finding) { return finding.kind == FindingKind::timeout; });
}

void Tally::add(Finding finding) { result_.findings.push_back(std::move(finding)); }

void Tally::note(const std::string& sentence) {
  if (std::ranges::count(result_.notes, sentence) == 0) result_.notes.push_back(sentence);
}

// A GPU knows no line of most findings, and finds only the races that change an output.
void Tally::list_waivers(bool is_on_gpu) {
  const std::vector<suite::Waiver>& waivers = planned_.test.waivers;
  const bool has_seen_all = planned_.is_checked && planned_.shrink_seed && result_.findings.empty();
  for (unsigned i = 0; i < waivers.size(); ++i) {
    const suite::Waiver& waiver = waivers[i];
    const bool could_be_found = !is_on_gpu || waiver.kind == FindingKind::leak ||
                                waiver.kind == FindingKind::input_modified;
    const bool is_stale = has_seen_all && could_be_found && !waived_.contains(i);
    note(fmt::format("Waived: {} {} ({}).{}", name_of(waiver.kind),
                     waiver.argument.empty()
                         ? fmt::format("at {}:{}", waiver.at.file, waiver.at.line)
                         : "in " + waiver.argument,
                     waiver.reason,
                     is_stale ? " It matched nothing in this run, so it may be out of date." : ""));
  }
}

TestResult Tally::finish(bool strict, bool is_on_gpu) && {
  list_waivers(is_on_gpu);
  if (result_.findings.empty()) evidence_.conclude(result_);
  evidence_.share_resolutions(result_);
  if (doubt_) result_.notes.push_back(*doubt_);
  for (std::string& note : omissions_.notes()) result_.notes.push_back(std::move(note));
  for (std::size_t i = 0; snapshot_ && i < std::min(snapshot_->wrong_outputs.size(), kMostMaps);
       ++i)
    result_.maps.emplace_back(explain::map_of(snapshot_->wrong_outputs[i])).case_id =
        snapshot_->case_id;
  result_.cases_not_run = planned_cases_ - cases_done_;
  result_.verdict = result_.findings.empty() ? Verdict::pass : Verdict::skip;
  for (const Finding& finding : result_.findings) {
    result_.verdict = std::max(result_.verdict, verdict_of(finding.kind));
  }
  if (strict && result_.verdict == Verdict::skip) result_.verdict = Verdict::error;
  return std::move(result_);
}

}  // namespace sil::examine
