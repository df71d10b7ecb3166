#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace sil::init {

struct Atom;
using Factor = std::shared_ptr<const Atom>;

struct Term {
  std::int64_t coefficient = 0;
  // In the order of their keys.
  std::vector<Factor> factors;
};

// An integer that is computed from others: a sum of products of atoms, in a normal form.
//
// One that is not known stays so through all arithmetic, as a NaN does. So does one that overflows
// or grows too long, which keeps every operation cheap whatever the source holds.
class Polynomial {
 public:
  // Not known.
  Polynomial() = default;
  Polynomial(std::int64_t constant);  // NOLINT(google-explicit-constructor): numbers are operands.
  explicit Polynomial(std::vector<Term> terms);
  static Polynomial of(const Factor& atom) { return of({1, {atom}}); }
  static Polynomial of(Term term) { return Polynomial(std::vector{std::move(term)}); }

  [[nodiscard]] bool is_known() const { return is_known_; }
  // The highest degree comes first.
  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  [[nodiscard]] std::optional<std::int64_t> constant() const;
  [[nodiscard]] std::int64_t constant_term() const;
  // Null unless it is one atom and no more.
  [[nodiscard]] Factor atom() const;
  // Empty unless it is one symbol and no more.
  [[nodiscard]] std::string symbol_name() const;
  // Whether it differs between threads or iterations.
  [[nodiscard]] bool varies() const;
  // Known, and the same for all threads and iterations.
  [[nodiscard]] bool is_uniform() const { return is_known_ && !varies(); }
  [[nodiscard]] std::set<std::string> symbols() const;
  // The greatest common divisor of the coefficients.
  [[nodiscard]] std::int64_t content() const;
  // As a suite's expression.
  [[nodiscard]] std::string text() const;

  bool operator==(const Polynomial& other) const;

 private:
  std::vector<Term> terms_;
  bool is_known_ = false;
};

struct Atom {
  enum class Kind {
    symbol,
    // A thread's index or a loop's counter. It is at least 0, and its one operand is its limit.
    variable,
    quotient,
    ceiling,
    remainder,
    minimum,
    maximum,
    // 1 << its operand.
    power,
    // Its name is the operator, which gives 0 or 1.
    comparison,
    // The operands of `?:`.
    choice,
  };

  Kind kind = Kind::symbol;
  std::string name;
  std::vector<Polynomial> operands;
  // As a suite spells it. Equal atoms have equal keys.
  std::string key;
  // That of the newest variable in it, or 0 if it has none.
  unsigned serial = 0;
};

Polynomial operator+(const Polynomial& a, const Polynomial& b);
Polynomial operator-(const Polynomial& a, const Polynomial& b);
Polynomial operator*(const Polynomial& a, const Polynomial& b);
// Not known unless `b` divides `a` as a polynomial.
Polynomial exact_quotient(const Polynomial& a, const Polynomial& b);

// The sum of the terms that pass.
Polynomial terms_where(const Polynomial& whole, const std::function<bool(const Term&)>& passes);
// Visits operands too, but not the limit of a variable.
void for_each_atom(const Polynomial& whole, const std::function<void(const Factor&)>& visit);

}  // namespace sil::init
