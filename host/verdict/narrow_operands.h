#pragma once

#include <optional>
#include <string>

#include "host/verdict/model.h"

namespace sil::verdict {

// A hint, if `got` is what the reference gives once its inputs are rounded to a narrower type, or
// if a narrow output is off by unbiased roundings. Only
// that shows a `precision` to be the cause: errors of the same size also come from cancellation,
// which declaring one would hide.
std::optional<std::string> explain_by_narrow_operands(const Question& question, std::size_t output,
                                                      const Tensor& got);

}  // namespace sil::verdict
