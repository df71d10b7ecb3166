#include "host/examine/checker.h"

#include <fmt/core.h>

namespace sil::examine {
namespace {

// The first step at which the check's verdict, which comes last, is no.
std::optional<std::uint32_t> first_no(const Tensors& answer) {
  for (std::size_t step = 0; step < answer.back().count(); ++step) {
    if (answer.back().value(step) == 0) return step;
  }
  return std::nullopt;
}

}  // namespace

Tensors Checker::given(const Tensors& inputs, const Tensors& outputs) const {
  Tensors all = inputs;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (is_output(test_.arguments[i].role)) all[i] = outputs[i];
  }
  return all;
}

std::optional<Finding> Checker::judge(const plan::Case& planned, const Tensors& inputs,
                                      const Tensors& outputs) {
  const auto step = first_no(check_.call(planned, given(inputs, outputs)).outputs);
  if (!step) return std::nullopt;
  Finding finding{.kind = FindingKind::mismatch,
                  .message = fmt::format("the check {} returned false",
                                         test_.helpers.at(suite::Purpose::check).function)};
  if (planned.steps > 0) {
    finding.step = step;
    finding.message += fmt::format(" at step {}", *step);
  }
  return finding;
}

// A check that crashes on nonsense does not pass it either.
std::optional<std::string> Checker::vacuity(const plan::Case& planned, const Tensors& inputs,
                                            const Tensors& outputs, std::size_t output) {
  const std::string& name = test_.arguments[output].name;
  if (test_.arguments[output].role == suite::Role::result && !check_.takes_returned_value()) {
    return fmt::format("the check has no last parameter for {}", name);
  }
  if (outputs[output].count() == 0) return name + " is empty";
  if (telling_.contains(output)) return std::nullopt;
  const Scalar scalar = outputs[output].scalar();
  Tensors nonsense = outputs;
  nonsense[output] = Tensor(outputs[output].arena(), scalar, outputs[output].count());
  for (const int fill :
       scalar == Scalar::boolean ? std::vector{0, 1} : std::vector{0, 0x7B, 0xFB}) {
    std::memset(nonsense[output].at(0), fill, nonsense[output].bytes().size());
    const auto answer =
        check_.evaluate(planned, given(inputs, nonsense), verdict::Arithmetic::best);
    if (answer && !first_no(*answer)) continue;
    telling_.insert(output);
    return std::nullopt;
  }
  return fmt::format("the check is true of zeros and of nonsense in {} too", name);
}

}  // namespace sil::examine
