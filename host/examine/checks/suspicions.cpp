// What the target found but could not be sure of counts once the case has failed in another way.
#include <algorithm>

#include "host/examine/check.h"

namespace sil::examine {
namespace {

class SuspicionCheck final : public Check {
 public:
  void conclude(Evidence& evidence) override {
    // A lack of memory says nothing of the code, and so confirms no suspicion.
    const auto is_of_code = [](const Finding& each) {
      return each.kind != FindingKind::out_of_memory;
    };
    if (!evidence.is_well_formed() || std::ranges::any_of(evidence.findings, is_of_code))
      evidence.add_tentative_faults();
  }
};

}  // namespace

std::unique_ptr<Check> check_of_suspicions(const CheckedTest& /*checked*/) {
  return std::make_unique<SuspicionCheck>();
}

}  // namespace sil::examine
