#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "common/numbers/axes.h"

namespace sil::plan {

// The axis along which a case calls its function. It comes before the dimensions of every `in`
// array and every output.
//
// Each case has it, so that code can loop over it and split arrays by it without asking whether the
// test has `steps`. If the test has none, the axis has one step, which no message or shape shows.
class Steps {
 public:
  Steps() = default;
  explicit Steps(std::uint32_t declared) : declared_(declared) {}

  [[nodiscard]] std::uint32_t count() const { return std::max(declared_, 1U); }
  // Whether the test has `steps`. Its functions then keep state from call to call.
  [[nodiscard]] bool is_declared() const { return declared_ > 0; }

  // The step as a finding names it.
  [[nodiscard]] std::optional<std::uint32_t> label(std::size_t step) const {
    return is_declared() ? std::optional<std::uint32_t>(step) : std::nullopt;
  }
  // " at step 5", for the end of a message.
  [[nodiscard]] std::string at(std::size_t step) const {
    return is_declared() ? " at step " + std::to_string(step) : "";
  }
  // The shape of all steps, from that of one.
  [[nodiscard]] Shape before(Shape shape) const {
    if (is_declared()) shape.insert(shape.begin(), declared_);
    return shape;
  }

 private:
  std::uint32_t declared_ = 0;
};

}  // namespace sil::plan
