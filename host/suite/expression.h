#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "host/result/result.h"

namespace sil::suite {

// A cause that does not know its place yet. It leaves suites and plans as an InputError.
struct Mistake : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Arithmetic on parameters and defines, with C's operators and ceil_div, min and max.
class Expression {
 public:
  enum class Arithmetic {
    // 64-bit and signed, as in C.
    integer,
    // `/` keeps the fraction, and there are floating-point literals, `nan` and `inf`. Whole numbers
    // stay exact from -2^63 to 2^64 - 1.
    real,
  };

  Expression() = default;
  // `names` are those that it may use. Throws Mistake.
  Expression(std::string_view text, Arithmetic arithmetic, std::span<const std::string> names);

  // `values` has one for each of the constructor's `names`. They throw Mistake for an overflow, a
  // division by zero or a bad shift.
  [[nodiscard]] std::int64_t integer(std::span<const Number> values) const;
  [[nodiscard]] Number number(std::span<const Number> values) const;

  [[nodiscard]] const std::string& text() const { return text_; }
  // Positions in the constructor's `names`.
  [[nodiscard]] std::vector<std::size_t> names_used() const;
  // The operands of the outermost `&&`s, in order; without one, the expression itself.
  [[nodiscard]] std::vector<Expression> conditions() const;
  // The value of each part of an integer expression that has one.
  [[nodiscard]] std::vector<std::int64_t> parts(std::span<const Number> values) const;

  enum class Operation : std::uint8_t;
  struct Node {
    Operation operation{};
    // Earlier nodes; for a name, `left` is its position.
    std::size_t left = 0;
    std::size_t right = 0;
    Number literal;
    std::string name;
  };

 private:
  [[nodiscard]] Number evaluate(std::size_t node, std::span<const Number> values) const;
  [[nodiscard]] Expression part(std::size_t root) const;

  std::string text_;
  Arithmetic arithmetic_ = Arithmetic::integer;
  // Each node follows its operands, so the root is last.
  std::vector<Node> nodes_;
};

}  // namespace sil::suite
