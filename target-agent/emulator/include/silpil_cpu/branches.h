// What conditions in device code become, so that the worker learns which ways they go.
// `if (a < b)` is `if (decide(7, Operands() <= a < b))`. The compiler reads that as
// `(Operands() <= a) < b`, so it finds the operands itself. A way that the run has gone before
// costs one load and one jump. It suits C++14.
#pragma once

#include <type_traits>

#define SILPIL_PROBE __attribute__((always_inline)) constexpr

namespace silpil_cpu {

constexpr unsigned kMostConditions = 1 << 16;

// A way is 4 times its condition, plus 2 if the compiler knew it, plus 1 if the condition holds.
// This is 0 for those that the worker wants to hear of. What is constant is read without a hook.
extern const unsigned char known_ways[4 * kMostConditions] __asm__("silpil_known_ways");

// The values are those of the protocol's Evaluation.Relation.
enum class Relation : unsigned char { kUnequal, kEqual, kLess, kAtMost, kGreater, kAtLeast };

__attribute__((cold, leaf)) void note_way(unsigned way, Relation relation, double left,
                                          double right) noexcept;
__attribute__((cold, leaf)) void note_way(unsigned way, Relation relation, long long left,
                                          long long right) noexcept;
__attribute__((cold, leaf)) void note_way(unsigned way, Relation relation, unsigned long long left,
                                          unsigned long long right) noexcept;

__attribute__((leaf)) void note_line(unsigned statement) noexcept;

// Only in a build for coverage.
SILPIL_PROBE void count_line(unsigned statement) {
  if (!__builtin_is_constant_evaluated()) note_line(statement);
}

template <class T>
struct Compared {
  SILPIL_PROBE operator bool() const { return holds; }  // NOLINT(google-explicit-constructor)

  bool holds;
  Relation relation;
  T left;
  T right;
};

template <class T, class Result>
using IfNumber = std::enable_if_t<std::is_arithmetic<T>::value, Result>;
template <class T, class Result>
using IfNoNumber = std::enable_if_t<!std::is_arithmetic<std::decay_t<T>>::value, Result>;

// Numbers are compared in their common type, as the language does.
// NOLINTBEGIN(bugprone-macro-parentheses): `sign` is an operator.
#define SILPIL_COMPARISON(sign, relation)                                                        \
  template <class U, class Common = IfNumber<U, decltype(T() + U())>>                            \
  SILPIL_PROBE Compared<Common> operator sign(U right) const {                                   \
    return {value sign right, Relation::relation, Common(value), Common(right)};                 \
  }                                                                                              \
  template <class U, class = IfNoNumber<U, void>>                                                \
  SILPIL_PROBE auto operator sign(U&& right) const->decltype(T() sign static_cast<U&&>(right)) { \
    return value sign static_cast<U&&>(right);                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

template <class T>
struct LeftOperand {
  SILPIL_COMPARISON(!=, kUnequal)
  SILPIL_COMPARISON(==, kEqual)
  SILPIL_COMPARISON(<, kLess)
  SILPIL_COMPARISON(<=, kAtMost)
  SILPIL_COMPARISON(>, kGreater)
  SILPIL_COMPARISON(>=, kAtLeast)

  T value;
};

// What is no number passes through, and is compared as it was written.
struct Operands {
  template <class T>
  SILPIL_PROBE IfNumber<T, LeftOperand<T>> operator<=(T left) const {
    return {left};
  }
  template <class T>
  SILPIL_PROBE IfNoNumber<T, T&&> operator<=(T&& left) const {
    return static_cast<T&&>(left);
  }
};

template <class T>
SILPIL_PROBE bool decide(unsigned condition, Compared<T> compared) {
  using Whole = std::conditional_t<std::is_signed<T>::value, long long, unsigned long long>;
  using Wide = std::conditional_t<std::is_floating_point<T>::value, double, Whole>;
  const bool holds = compared.holds;
  if (__builtin_is_constant_evaluated()) return holds;
  // Of `holds` itself, g++ 13 would answer behind the jump, where every condition is known.
  const unsigned way = 4 * condition + 2 * __builtin_constant_p(holds ? 3 : 5);
  // So written, each test joins the code behind its way, and has a constant address.
  if (holds) {
    if (__builtin_expect(known_ways[way + 1] == 0, 0))
      note_way(way + 1, compared.relation, Wide(compared.left), Wide(compared.right));
  } else if (__builtin_expect(known_ways[way] == 0, 0)) {
    note_way(way, compared.relation, Wide(compared.left), Wide(compared.right));
  }
  return holds;
}

template <class T>
SILPIL_PROBE IfNumber<T, bool> decide(unsigned condition, T value) {
  return decide(condition, Compared<T>{value != T(), Relation::kUnequal, value, T()});
}

template <class T>
SILPIL_PROBE IfNoNumber<T, bool> decide(unsigned condition, T&& value) {
  return decide(condition, static_cast<bool>(static_cast<T&&>(value)));
}

// For a comparison that is no condition, and so may give something other than a bool.
template <class T>
SILPIL_PROBE bool observe(unsigned condition, Compared<T> compared) {
  return decide(condition, compared);
}

template <class T>
SILPIL_PROBE T observe(unsigned /*condition*/, T result) {
  return result;
}

// `switch (x)` is `switch (choose(7, (x), LABELS...))`. Each label is a condition, and the one
// after them is that any of them matches.
template <class T, class... Labels>
SILPIL_PROBE T choose(unsigned condition, T value, Labels... labels) {
  const auto chosen = static_cast<long long>(value);
  bool is_matched = false;
  const bool in_order[] = {
      (is_matched |=
       decide(condition++, LeftOperand<long long>{chosen} == static_cast<long long>(labels)))...};
  static_cast<void>(in_order);
  decide(condition, is_matched);
  return value;
}

}  // namespace silpil_cpu

#undef SILPIL_COMPARISON
#undef SILPIL_PROBE
