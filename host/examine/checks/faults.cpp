// What the target itself has found: crashes, CUDA errors, stray accesses and races.
#include "host/examine/check.h"
#include "host/explain/diagnosis.h"

namespace sil::examine {
namespace {

class FaultCheck final : public Check {
 public:
  void screen(Evidence& evidence, std::size_t first) override {
    const std::size_t end = std::min(evidence.runs_shown, evidence.job.results.size());
    for (std::size_t run = first; run < end; ++run) {
      for (const target::Fault& fault : evidence.job.results[run].faults) {
        if (fault.is_tentative) continue;
        std::optional<Finding> located;
        if (evidence.subject.is_on_gpu() && explain::is_illegal_address(fault))
          located = explain::locate_illegal_address(evidence.subject, evidence.question,
                                                    evidence.job, run);
        evidence.add(located.value_or(fault.finding));
      }
    }
  }
};

}  // namespace

std::unique_ptr<Check> check_of_faults(const CheckedTest& /*checked*/) {
  return std::make_unique<FaultCheck>();
}

}  // namespace sil::examine
