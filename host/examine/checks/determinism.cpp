// A `deterministic` test must give the same bits in every run.
#include <fmt/core.h>

#include <algorithm>

#include "host/examine/check.h"

namespace sil::examine {
namespace {

std::size_t first_differing(const Tensor& a, const Tensor& b) {
  const auto differing = std::mismatch(a.bytes().begin(), a.bytes().end(), b.bytes().begin()).first;
  return (differing - a.bytes().begin()) / size_of(a.scalar());
}

class DeterminismCheck final : public Check {
 public:
  void conclude(Evidence& evidence) override {
    for (const Evidence::Output& output : evidence.outputs) {
      for (const std::size_t run : evidence.runs_to_compare(output))
        require_same_bits(evidence, output.argument, run);
    }
  }

  bool rejects(Evidence& /*evidence*/, const Tensors& /*outputs*/) override { return true; }

 private:
  // In the order that the rows came in.
  static void require_same_bits(Evidence& evidence, std::size_t argument, std::size_t other) {
    const verdict::Question& question = evidence.question;
    const verdict::Places places =
        question.arrangement.places_in(evidence.job.outputs[0], argument);
    const Tensor first = verdict::gathered(evidence.job.outputs[0][argument], places);
    const Tensor second = verdict::gathered(evidence.job.outputs[other][argument], places);
    if (same_bits(first, second)) return;
    const verdict::Indexing indexing(question.test, question.planned, argument, places);
    const std::size_t at = first_differing(first, second);
    evidence.add({.kind = FindingKind::nondeterministic,
                  .message = fmt::format(
                      "{} was {} in one run and {} in another, but the test is `deterministic`",
                      indexing.text_of(at), verdict::text_of(first.number(at), first.scalar()),
                      verdict::text_of(second.number(at), second.scalar())),
                  .argument = indexing.name(),
                  .step = indexing.step_of(at)});
  }
};

}  // namespace

std::unique_ptr<Check> check_of_determinism(const CheckedTest& checked) {
  if (!checked.test.deterministic) return nullptr;
  return std::make_unique<DeterminismCheck>();
}

}  // namespace sil::examine
