// An element of an `out` array that holds its poison after two runs was never written.
#include "host/examine/check.h"
#include "host/explain/wrong_places.h"

namespace sil::examine {
namespace {

class UnwrittenCheck final : public Check {
 public:
  void screen(Evidence& evidence, std::size_t first) override {
    if (first > 0 || !evidence.is_well_formed() || !evidence.job.has_completed(0) ||
        !evidence.job.has_completed(1))
      return;
    for (Evidence::Output& output : evidence.outputs) {
      if (evidence.question.test.arguments[output.argument].role != suite::Role::out) continue;
      try {
        const auto found =
            explain::find_unwritten_in(evidence.question, evidence.job, output.argument);
        if (!found) continue;
        evidence.add(found->finding);
        (found->is_copy ? output.is_copy_of_unwritten : output.is_unwritten) = true;
      } catch (const verdict::BadExtent& bad) {
        evidence.add(bad);
      }
    }
  }
};

}  // namespace

std::unique_ptr<Check> check_of_unwritten(const CheckedTest& /*checked*/) {
  return std::make_unique<UnwrittenCheck>();
}

}  // namespace sil::examine
