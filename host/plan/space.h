#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/plan/case.h"
#include "host/suite/test.h"

namespace sil::plan {

constexpr std::size_t kMostCases = 1'000'000;

[[noreturn]] void fail_too_many_cases(const suite::Test& test);

// The same on every machine.
std::uint64_t hash_of(std::string_view text);

// One combination of a test's lists, with a value for each of its ranges.
class Point {
 public:
  [[nodiscard]] const suite::Test& test() const { return *test_; }
  [[nodiscard]] std::size_t combination() const { return combination_; }
  // One for each parameter, as expressions see them.
  [[nodiscard]] std::span<const Number> numbers() const { return numbers_; }
  // Null for a range.
  [[nodiscard]] const suite::Value* value(std::size_t parameter) const {
    return values_[parameter];
  }
  // Null for an argument that `inputs` does not name.
  [[nodiscard]] const suite::Source* source(std::size_t argument) const {
    return sources_[argument];
  }

  void set(std::size_t parameter, std::int64_t value) {
    numbers_[parameter] = value;
    derive();
  }
  // Those of a parameter's value, with its formulas worked out. It fails for a Mistake.
  [[nodiscard]] std::vector<Number> numbers_of(const suite::Value& value) const;

  // Throws InputError for `cause`, with the place and the values of the parameters.
  [[noreturn]] void fail(unsigned line, std::string_view cause) const;
  // These fail for a Mistake.
  [[nodiscard]] Number number(const suite::Expression& expression, unsigned line) const;
  [[nodiscard]] std::int64_t integer(const suite::Expression& expression, unsigned line) const {
    return std::get<std::int64_t>(number(expression, line));
  }

 private:
  friend class Space;

  void derive();

  const suite::Test* test_ = nullptr;
  std::size_t combination_ = 0;
  std::vector<Number> numbers_;
  std::vector<const suite::Value*> values_;
  std::vector<const suite::Source*> sources_;
};

// All the combinations of a test's lists, `cases`, defines and inputs, numbered. Those with the
// same defines are consecutive.
class Space {
 public:
  // `test` must outlive it and its points. Throws InputError for too many combinations.
  explicit Space(const suite::Test& test);

  [[nodiscard]] const suite::Test& test() const { return test_; }
  [[nodiscard]] std::size_t combinations() const { return combinations_; }
  // How many combinations share one choice of defines.
  [[nodiscard]] std::size_t combinations_per_build() const { return per_build_; }
  // The positions of the range parameters.
  [[nodiscard]] const std::vector<std::size_t>& ranges() const { return ranges_; }

  // The values of all lists that have several, be they of `params`, `cases` or `inputs`, are
  // numbered. A combination has one value of each such list.
  [[nodiscard]] std::size_t lists() const { return lists_.size(); }
  [[nodiscard]] std::size_t listed_values() const { return listed_values_; }
  [[nodiscard]] std::size_t listed_value(std::size_t combination, std::size_t list) const {
    return lists_[list].first_value + combination / lists_[list].stride % lists_[list].length;
  }

  // Each range has its first value.
  [[nodiscard]] Point point(std::size_t combination) const;
  [[nodiscard]] Point point(const Coordinates& coordinates) const;

  // Of the test's name and the values of the combination's parameters.
  [[nodiscard]] std::uint64_t hash_of_parameters(std::size_t combination) const;
  // Of those, its defines and its sources.
  [[nodiscard]] std::uint64_t hash_of_all(std::size_t combination) const;

 private:
  // One digit of a combination's number.
  struct Axis {
    std::size_t stride = 1;
    // One for each choice; none for a range or for an argument without sources.
    std::vector<std::uint64_t> hashes;

    [[nodiscard]] std::size_t choice(std::size_t combination) const {
      return combination / stride % hashes.size();
    }
  };

  struct List {
    std::size_t stride;
    std::size_t length;
    std::size_t first_value;
  };

  std::size_t next_stride(std::size_t choices);

  const suite::Test& test_;
  std::uint64_t name_hash_;
  std::size_t combinations_ = 1;
  std::size_t per_build_ = 1;
  std::vector<Axis> parameters_;
  std::vector<Axis> arguments_;
  std::vector<std::size_t> ranges_;
  std::vector<List> lists_;
  std::size_t listed_values_ = 0;
  // For each parameter, the floating-point scalar that it is rounded to, if any.
  std::vector<std::optional<Scalar>> rounding_;
};

}  // namespace sil::plan
