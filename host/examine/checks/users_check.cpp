// The test's own `check` function must say yes, and must be able to say no.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "host/examine/check.h"

namespace sil::examine {
namespace {

// The first step at which the check's verdict, which comes last, is no.
std::optional<std::uint32_t> first_no(const Tensors& answer) {
  for (std::size_t step = 0; step < answer.back().count(); ++step) {
    if (answer.back().value(step) == 0) return step;
  }
  return std::nullopt;
}

class UsersCheck final : public Check {
 public:
  UsersCheck(const suite::Test& test, reference::Callee& check) : test_(test), check_(check) {}

  // It is spared outputs that are known to be wrong, which it need not survive.
  void judge(Evidence& evidence, std::size_t run) override {
    const auto is_as_at_first = [&](const Evidence::Output& output) {
      return output.got[0] && same_bits(output.got[run], output.got[0]);
    };
    if (!evidence.is_clean() || (run > 0 && std::ranges::all_of(evidence.outputs, is_as_at_first)))
      return;
    const verdict::Question& question = evidence.question;
    const Tensors& outputs = evidence.job.outputs[run];
    std::optional<Finding> refusal = refusal_of(question.planned, question.inputs, outputs);
    for (Evidence::Output& output : evidence.outputs) {
      if (output.judge || (output.ruling && !refusal)) continue;
      output.ruling = verdict::Ruling{
          {test_.arguments[output.argument].name, {}, refusal ? INFINITY : 0.0, 0, "check"}};
      output.run = run;
      if (!refusal)
        output.ruling->vacuous_because =
            vacuity(question.planned, question.inputs, outputs, output.argument);
    }
    if (refusal) evidence.add(*std::move(refusal));
  }

  bool rejects(Evidence& evidence, const Tensors& outputs) override {
    return refusal_of(evidence.question.planned, evidence.question.inputs, outputs).has_value();
  }

 private:
  [[nodiscard]] Tensors given(const Tensors& inputs, const Tensors& outputs) const {
    Tensors all = inputs;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (is_output(test_.arguments[i].role)) all[i] = outputs[i];
    }
    return all;
  }

  std::optional<Finding> refusal_of(const plan::Case& planned, const Tensors& inputs,
                                    const Tensors& outputs) {
    const auto step = first_no(check_.call(planned, given(inputs, outputs)).outputs);
    if (!step) return std::nullopt;
    return Finding{.kind = FindingKind::mismatch,
                   .message = fmt::format("the check {} returned false{}",
                                          test_.helpers.at(suite::Purpose::check).function,
                                          planned.steps.at(*step)),
                   .step = planned.steps.label(*step)};
  }

  // Why its yes is no evidence for this output, if so. A check that crashes on nonsense does not
  // pass it either.
  std::optional<std::string> vacuity(const plan::Case& planned, const Tensors& inputs,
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

  const suite::Test& test_;
  reference::Callee& check_;
  // The outputs that it has been seen to look at.
  std::set<std::size_t> telling_;
};

}  // namespace

std::unique_ptr<Check> check_of_the_user(const CheckedTest& checked) {
  if (checked.users_check == nullptr) return nullptr;
  return std::make_unique<UsersCheck>(checked.test, *checked.users_check);
}

}  // namespace sil::examine
