// Each output must be within its allowance of the wanted values, in every run.
#include <fmt/core.h>

#include <algorithm>

#include "host/examine/check.h"
#include "host/explain/wrong_places.h"
#include "host/verdict/narrow_operands.h"
#include "host/verdict/second_rounding.h"

namespace sil::examine {
namespace {

// Fewer numbers say little of their usual error, and fewer terms are no sum.
constexpr std::size_t kFewestForSums = 16;

bool may_run_again(const Evidence& evidence) {
  return evidence.is_well_formed() && !evidence.job.results.back().worker_lost;
}

bool may_have_narrow_sums(const verdict::Question& question, Evidence::Output& output,
                          const Tensor& got) {
  return (got.count() >= kFewestForSums &&
          verdict::roundoffs_between(got, output.judge->want()) >= verdict::kErrorOfFewRoundings &&
          output.judge->measure_terms() >= kFewestForSums) ||
         verdict::is_mainly_a_sum(question, output.argument);
}

// A 16-bit output may be rounded to its type a few times, as by __hmul. It needs no `precision` for
// that, unless it is a sum, whose accumulator might then have 16 bits unnoticed.
verdict::Ruling ruling_on(Evidence& evidence, Evidence::Output& output, const Tensor& got) {
  const verdict::Question& question = evidence.question;
  verdict::Ruling ruling = output.judge->judge(got);
  using enum suite::Precision;
  const bool is_half = got.scalar() == Scalar::f16;
  if (!verdict::may_be_rounded_again(question, output.argument) || question.experience == nullptr ||
      question.test.declares(is_half ? half : bfloat16) ||
      question.test.declares(is_half ? half_sums : bfloat16_sums))
    return ruling;
  bool& is_rounded_again = (*question.experience)[output.argument].is_rounded_again;
  const bool is_otherwise =
      is_rounded_again
          ? !ruling.mismatch && may_have_narrow_sums(question, output, got)
          : ruling.mismatch && may_run_again(evidence) &&
                !may_have_narrow_sums(question, output, got) &&
                verdict::errs_by_chance(question, output.argument, got, evidence.subject);
  if (!is_otherwise) return ruling;
  is_rounded_again = !is_rounded_again;
  if (is_rounded_again) {
    evidence.note = fmt::format(
        "{0} is rounded to {1} more than once, so it is judged as with precision = \"{1}\".",
        question.test.arguments[output.argument].name, is_half ? "half" : "bfloat16");
  }
  return output.judge.emplace(question, output.argument).judge(got);
}

class ValueCheck final : public Check {
 public:
  void judge(Evidence& evidence, std::size_t run) override {
    for (Evidence::Output& output : evidence.outputs) {
      const Tensor& got = output.got[run];
      if (!got || !output.judge || (output.ruling && same_bits(got, output.got[output.run])))
        continue;
      verdict::Ruling ruling = ruling_on(evidence, output, got);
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
      if (may_run_again(evidence)) {
        if (auto hint = verdict::explain_by_narrow_sums(evidence.question, output.argument, got,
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
