#include "host/target/helper_forms.h"

#include <fmt/core.h>

#include <utility>

#include "host/target/errors.h"
#include "host/target/signature.h"
#include "host/target/stream.h"

namespace sil::target {
namespace {

std::vector<Scalar> output_scalars_of(const code::Convention& convention,
                                      const v1::Signature& signature, bool is_reference) {
  std::vector<Scalar> scalars;
  for (const suite::Declared& argument : convention.parameters) {
    if (argument.holder) {
      scalars.push_back(argument.type.scalar);
      continue;
    }
    const auto index = static_cast<int>(scalars.size());
    const v1::Parameter& parameter =
        argument.role == suite::Role::result ? signature.result() : signature.parameters(index);
    if (!is_reference || !is_floating(argument.type.scalar) ||
        parameter.kind() != v1::Parameter::NUMBER) {
      scalars.push_back(argument.type.scalar);
    } else {
      const bool is_wide =
          parameter.scalar() == v1::SCALAR_F64 || parameter.scalar() == v1::SCALAR_LONG_DOUBLE;
      scalars.push_back(is_wide ? Scalar::f64 : Scalar::f32);
    }
  }
  return scalars;
}

}  // namespace

HelperForms forms_of(const Executor& executor, const suite::Test& test, suite::Purpose purpose) {
  const bool is_reference = purpose == suite::Purpose::reference;
  const std::string name =
      fmt::format("the {} {}", key_of(purpose), test.helpers.at(purpose).function);
  std::string complaint =
      fmt::format("{}:{}: no form of {} takes `args`; a template must have one type parameter",
                  test.suite, test.line_of(key_of(purpose)), name);
  HelperForms forms;
  bool is_first = true;
  for (const v1::Signature& signature : executor.stream().loaded().signatures()) {
    code::Convention convention = code::convention_of(test, purpose);
    forms.takes_returned_value = purpose == suite::Purpose::check &&
                                 std::cmp_greater(signature.parameters_size(), convention.count());
    if (forms.takes_returned_value) code::add_returned_value(test, convention);
    if (const auto misfit =
            adapt(convention, test, name, signature, is_reference ? Fit::widening : Fit::loose)) {
      if (std::exchange(is_first, false)) complaint = *misfit;
      continue;
    }
    std::vector<Scalar> scalars = output_scalars_of(convention, signature, is_reference);
    forms.by_variant[static_cast<Variant>(signature.variant())] = {std::move(convention),
                                                                   std::move(scalars)};
  }
  if (forms.by_variant.empty())
    throw TestStopped({.kind = FindingKind::build_error, .message = complaint});
  return forms;
}

}  // namespace sil::target
