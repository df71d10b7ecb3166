#pragma once

#include "codegen/lower/value.h"

namespace sil::codegen::lower {

// An array seen along one dimension, as lines of `length` elements that lie `before` apart.
class Axis {
 public:
  // `dimension` counts from 0. Without it, it is the first that is not 1, even if only the inputs
  // decide which that is.
  Axis(Builder& b, const Shape& shape, std::optional<std::size_t> dimension);

  Expr before;
  Expr length;
  Expr after;

  [[nodiscard]] Shape shape_with(const Expr& new_length) const;
  [[nodiscard]] Position position(const Expr& earlier, const Expr& along, const Expr& later) const;

 private:
  Builder* b_;
  Shape shape_;
  std::optional<std::size_t> dimension_;
  // Without a dimension: whether it is the first, and whether it is one of the first two.
  Expr is_first_;
  Expr is_early_;
};

// Joins each line of `value` by the runtime's `operation`, such as "Sum". With `places`, a second
// result has where each extreme was found.
Values reduced(Builder& b, const Value& value, const Axis& axis, const std::string& operation,
               bool places = false);

}  // namespace sil::codegen::lower
