// Each output must be within its allowance of the wanted values, in every run.
#include <algorithm>

#include "host/examine/check.h"
#include "host/explain/wrong_places.h"
#include "host/verdict/narrow_operands.h"

namespace sil::examine {
namespace {

class ValueCheck final : public Check {
 public:
  void judge(Evidence& evidence, std::size_t run) override {
    for (Evidence::Output& output : evidence.outputs) {
      const Tensor& got = output.got[run];
      if (!got || !output.judge || (output.ruling && same_bits(got, output.got[output.run])))
        continue;
      verdict::Ruling ruling = output.judge->judge(got);
      // The widest allowance that any run needed says whether the check could have failed.
      if (output.ruling) {
        output.ruling->vacuous_because = ruling.vacuous_because;
        output.ruling->is_unsettled = ruling.is_unsettled;
      }
      if (output.ruling &&
          (output.ruling->mismatch || ruling.result.ratio <= output.ruling->result.ratio))
        continue;
      output.ruling = std::move(ruling);
      output.run = run;
    }
  }

  void conclude(Evidence& evidence) override {
    for (const Evidence::Output& output : evidence.outputs) {
      if (!output.is_mismatched()) continue;
      Finding mismatch = *output.ruling->mismatch;
      const Tensor& got = output.got[output.run];
      if (evidence.is_well_formed() && !evidence.job.results.back().worker_lost) {
        if (auto hint = verdict::explain_by_narrow_steps(evidence.question, output.argument, got,
                                                         evidence.subject))
          mismatch.hints.push_back(*std::move(hint));
      }
      if (evidence.question.model.has_timed_out()) {
        mismatch.hints.emplace_back(
            "the reference ran out of time while its rounding was measured, so the allowance may "
            "be too narrow");
      }
      evidence.add(explain::with_patterns(std::move(mismatch), evidence.question.planned,
                                          *output.judge, got));
    }
  }

  bool rejects(Evidence& evidence, const Tensors& outputs) override {
    return std::ranges::any_of(evidence.outputs, [&](Evidence::Output& output) {
      if (!output.judge) return false;
      const Tensor got = evidence.question.arrangement.arranged(outputs, output.argument);
      return !same_bits(got, output.got[0]) && output.judge->judge(got).mismatch;
    });
  }
};

}  // namespace

std::unique_ptr<Check> check_of_values(const CheckedTest& /*checked*/) {
  return std::make_unique<ValueCheck>();
}

}  // namespace sil::examine
