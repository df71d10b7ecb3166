#pragma once

#include <optional>
#include <string>

#include "host/verdict/model.h"

// Hints that propose a `precision`. The size of the errors is never enough for one: a fault may
// have that size too, and declaring a precision would then hide it.
namespace sil::verdict {

// If `got` is what the reference gives once its inputs are rounded to a narrower type.
std::optional<std::string> explain_by_narrow_operands(const Question& question, std::size_t output,
                                                      const Tensor& got);

// If a 16-bit output errs as a sum does whose terms or partial sums are rounded to its type.
std::optional<std::string> explain_by_narrow_sums(const Question& question, std::size_t output,
                                                  const Tensor& got, Model& code);

}  // namespace sil::verdict
