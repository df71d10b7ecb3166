// Races and stray accesses that are in the source, but not in the PTX that nvcc has made of it.
// nvcc may drop or move an access, and another release of it or another flag may not.
#include "host/examine/check.h"
#include "host/explain/diagnosis.h"

namespace sil::examine {
namespace {

// In seconds. The twin takes several times as long.
constexpr double kLongestRepeated = 5;

bool is_bad_access(const target::Fault& fault) {
  const FindingKind kind = fault.finding.kind;
  return !fault.is_tentative && (kind == FindingKind::race || kind == FindingKind::out_of_bounds ||
                                 explain::is_misaligned(fault));
}

class AsWrittenCheck final : public Check {
 public:
  explicit AsWrittenCheck(Twin& twin) : twin_(twin) {}

  void conclude(Evidence& evidence) override {
    if (!twin_.is_usable || !evidence.is_clean() || !evidence.job.has_completed(0)) return;
    if (evidence.job.results[0].seconds > kLongestRepeated) {
      return leave_unjudged(
          evidence,
          "Accesses that nvcc has optimised away were not checked in runs of more than 5 s.");
    }
    const plan::Case& planned = evidence.question.planned;
    target::Subject& subject = *twin_.subject;
    evidence.twin_runs =
        subject.run(planned, evidence.question.inputs, {subject.runs_for(planned).front()}).results;
    twin_.is_usable = !evidence.twin_runs.empty();
    if (!twin_.is_usable) return;
    for (const std::string& sentence : evidence.twin_runs[0].unchecked)
      leave_unjudged(evidence, sentence);
    std::ranges::copy(evidence.twin_runs[0].waived,
                      std::back_inserter(evidence.job.results[0].waived));
    for (const target::Fault& fault : evidence.twin_runs[0].faults) {
      if (!is_bad_access(fault)) continue;
      Finding finding = fault.finding;
      finding.message += " (in the source as written; this nvcc's optimisations hide it)";
      evidence.add(std::move(finding));
    }
    // Other faults may come from what the source front end lacks, or computes unlike a GPU.
    if (evidence.is_clean() && evidence.twin_runs[0].certain_fault() != nullptr) {
      twin_.is_usable = false;
      evidence.twin_runs.clear();
    }
  }

 private:
  Twin& twin_;
};

}  // namespace

std::unique_ptr<Check> check_as_written(const CheckedTest& checked) {
  return checked.twin != nullptr ? std::make_unique<AsWrittenCheck>(*checked.twin) : nullptr;
}

}  // namespace sil::examine
