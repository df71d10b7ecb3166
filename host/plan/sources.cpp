#include "host/plan/sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/numbers/number_types.h"
#include "host/suite/words.h"
#include "host/vectors/number.h"

namespace sil::plan {
namespace {

using suite::in_quotes;
using vectors::as_double;
using vectors::as_whole;
using vectors::text_of;
using vectors::Whole;

constexpr unsigned kFloatDistributions = 6;
constexpr unsigned kIntegerDistributions = 3;

vectors::Source default_for_floats(unsigned distribution, std::uint64_t count) {
  switch (distribution % kFloatDistributions) {
    case 0: return {vectors::Normal{0, 1}, 0, "normal(0, 1)"};
    case 1: return {vectors::Uniform{0.0, 1.0}, 0, "uniform(0, 1)"};
    case 2: return {vectors::Magnitudes{-8, 4}, 0, "+-2^uniform(-8, 4)"};
    case 3: return {vectors::Normal{100, 1}, 0, "normal(100, 1)"};
    case 4: return {vectors::Normal{0, 0.01}, 0, "normal(0, 0.01)"};
    default:
      return {vectors::Normal{0, 1, std::sqrt(static_cast<double>(count))}, 0,
              "normal(0, 1) with heavy ends"};
  }
}

// Wide, then narrow with many ties, then without zero and of one sign. A sum of a million stays
// within 32 bits, and for 64-bit types a product does not.
std::pair<std::int64_t, std::int64_t> default_for_integers(unsigned distribution, Scalar scalar) {
  const vectors::Limits limits = vectors::limits_of(scalar);
  if (size_of(scalar) == 1) return {limits.lowest, limits.highest};
  const bool has_sign = limits.lowest < 0;
  const std::int64_t wide = size_of(scalar) == 2 ? 180 : size_of(scalar) == 4 ? 1000 : 1'000'000;
  switch (distribution % kIntegerDistributions) {
    case 0: return {has_sign ? -wide : 0, wide};
    case 1: return {0, 15};
    default: return has_sign ? std::pair(-60, -1) : std::pair(1, 60);
  }
}

// Nested lists may merge neighbouring dimensions, but not split or swap them.
bool nests_like(const std::vector<std::uint64_t>& lists, std::vector<std::uint64_t> shape,
                unsigned lanes) {
  shape.push_back(lanes);
  std::uint64_t outer = 1;
  std::uint64_t merged = 1;
  auto next = shape.begin();
  for (const std::uint64_t length : lists) {
    outer *= length;
    while (merged < outer && next != shape.end()) merged *= *next++;
    if (merged != outer) return false;
  }
  return true;
}

// The shape of a file or of nested lists, if that is a leading box of `whole`. Otherwise `whole`.
Shape leading_box(const suite::Source& source, const Shape& whole, unsigned lanes) {
  Shape given = source.stored ? source.stored->array.shape : source.shape;
  if (!source.stored && lanes > 1 && !given.empty()) given.pop_back();
  const std::optional<Shape> box = data::leading_box(given, whole);
  return box && count_of(*box) < count_of(whole) ? *box : whole;
}

class Resolver {
 public:
  // `steps` is declared only if the array has a part for each.
  Resolver(const suite::Source& source, const suite::Argument& declared, const Shape& shape,
           Steps steps, const Point& point)
      : source_(source),
        declared_(declared),
        shape_(shape),
        steps_(steps),
        point_(point),
        scalar_(declared.type.scalar),
        count_(count_of(shape) * declared.type.lanes) {
    for (std::size_t i = 0; i < source.arguments.size(); ++i) {
      values_.at(i) = point.number(source.arguments[i], source.line);
    }
  }

  [[nodiscard]] vectors::Source resolve() const {
    const bool is_flat_list =
        source_.kind == suite::Source::Kind::literal &&
        source_.shape.size() == (covers_steps() && source_.shape.size() == 2 ? 2 : 1);
    return {distribution(), 0, text(), covers_steps(),
            is_flat_list || source_.kind == suite::Source::Kind::iota};
  }

 private:
  [[nodiscard]] vectors::Distribution distribution() const {
    switch (source_.kind) {
      case suite::Source::Kind::uniform: return uniform();
      case suite::Source::Kind::normal: return normal();
      case suite::Source::Kind::constant: return vectors::Constant{held(values_[0])};
      case suite::Source::Kind::iota: return iota();
      case suite::Source::Kind::permutation: return permutation();
      case suite::Source::Kind::file: return stored();
      case suite::Source::Kind::literal: break;
    }
    return literal();
  }

  // With the values of parameters in place of their names.
  [[nodiscard]] std::string text() const {
    const auto is_constant = [](const suite::Expression& each) {
      return each.names_used().empty();
    };
    if (std::all_of(source_.arguments.begin(), source_.arguments.end(), is_constant))
      return source_.text;
    const std::string second = source_.arguments.size() == 2 ? ", " + text_of(values_[1]) : "";
    return fmt::format("{}({}{})", source_.text.substr(0, source_.text.find('(')),
                       text_of(values_[0]), second);
  }

  [[noreturn]] void fail(std::string_view cause) const {
    point_.fail(source_.line,
                fmt::format("{} for {}: {}", text(), in_quotes(declared_.declaration), cause));
  }

  [[nodiscard]] Number held(const Number& number) const {
    if (!vectors::holds(scalar_, number)) fail("the type cannot hold " + text_of(number));
    return number;
  }

  void require_finite() const {
    if (!std::isfinite(as_double(values_[0])) || !std::isfinite(as_double(values_[1]))) {
      fail("its arguments must be finite");
    }
  }

  [[nodiscard]] vectors::Uniform uniform() const {
    // An empty array needs no numbers, so that uniform(0, n - 1) may meet n = 0.
    if (count_ == 0) return {};
    require_finite();
    auto [lo, hi] = values_;
    if (as_double(lo) > as_double(hi)) fail("lo is above hi");
    if (is_floating(scalar_)) return {held(lo), held(hi)};
    if (std::holds_alternative<double>(lo)) lo = std::ceil(as_double(lo));
    if (std::holds_alternative<double>(hi)) hi = std::floor(as_double(hi));
    const vectors::Uniform result = {held(lo), held(hi)};
    if (*as_whole(lo) > *as_whole(hi)) fail("no integer lies between lo and hi");
    return result;
  }

  [[nodiscard]] vectors::Normal normal() const {
    require_finite();
    const vectors::Normal result = {as_double(values_[0]), as_double(values_[1])};
    if (result.deviation < 0) fail("the deviation is negative");
    if (!vectors::holds(scalar_, std::round(result.mean))) fail("the type cannot hold the mean");
    return result;
  }

  [[nodiscard]] vectors::Iota iota() const {
    require_finite();
    const auto [start, step] = values_;
    const std::uint64_t steps = count_ == 0 ? 0 : count_ - 1;
    Number last = as_double(held(start)) + static_cast<double>(steps) * as_double(step);
    if (!is_floating(scalar_)) {
      if (!as_whole(step)) fail("the step must be a 64-bit integer");
      last = vectors::number_of(*as_whole(start) + Whole{steps} * *as_whole(step));
    }
    if (!std::isfinite(as_double(held(last)))) fail("it overflows");
    return {start, step};
  }

  [[nodiscard]] vectors::Permutation permutation() const {
    const Whole largest = is_floating(scalar_) ? Whole{1} << format_of(scalar_).significand_bits
                                               : vectors::limits_of(scalar_).highest;
    if (Whole{count_} - 1 > largest) fail(fmt::format("the type cannot hold 0 to {}", count_ - 1));
    return {};
  }

  // A source with one step's numbers gives them to each.
  [[nodiscard]] bool covers_steps() const {
    if (!steps_.is_declared()) return false;
    if (source_.kind == suite::Source::Kind::literal) return source_.numbers->size() != count_;
    if (source_.kind != suite::Source::Kind::file) return false;
    return data::without_ones(source_.stored->array.shape) != data::without_ones(shape_);
  }

  [[nodiscard]] std::string needed_text() const {
    return !steps_.is_declared()
               ? shape_text(shape_)
               : fmt::format("{} steps of {}", steps_.count(), shape_text(shape_));
  }

  [[nodiscard]] vectors::Literal literal() const {
    Shape shape = shape_;
    if (covers_steps()) shape = steps_.before(shape);
    if (const std::uint64_t needed = count_of(shape) * declared_.type.lanes;
        source_.numbers->size() != needed) {
      fail(fmt::format("{} numbers are needed, not {}", needed, source_.numbers->size()));
    }
    if (count_ != 0 && !nests_like(source_.shape, shape, declared_.type.lanes)) {
      fail(fmt::format("the lists are nested as {}, but the array is {}", shape_text(source_.shape),
                       needed_text()));
    }
    if (source_.computed.empty()) return {source_.numbers};
    auto numbers = std::make_shared<std::vector<Number>>(*source_.numbers);
    for (const auto& [position, expression] : source_.computed) {
      (*numbers)[position] = held(point_.number(expression, source_.line));
    }
    return {numbers};
  }

  // A log may be longer than the run.
  [[nodiscard]] vectors::Stored stored() const {
    const data::Array& array = source_.stored->array;
    Shape given = data::without_ones(array.shape);
    const bool has_steps = covers_steps() && !given.empty() && given[0] >= steps_.count();
    if (has_steps) given.erase(given.begin());
    if (given != data::without_ones(shape_)) {
      fail(fmt::format("the file has {}, not {}", shape_text(array.shape), needed_text()));
    }
    return {{source_.stored, &array.bytes}};
  }

  const suite::Source& source_;
  const suite::Argument& declared_;
  const Shape& shape_;
  Steps steps_;
  const Point& point_;
  Scalar scalar_;
  std::uint64_t count_;
  std::array<Number, 2> values_;
};

}  // namespace

vectors::Source resolve_input(const suite::Source& source, const suite::Argument& declared,
                              const Argument& array, Steps steps, const Point& point) {
  return Resolver(source, declared, array.shape, declared.role == suite::Role::in ? steps : Steps(),
                  point)
      .resolve();
}

void resolve_expected(const suite::Argument& declared, Steps steps, const Point& point,
                      Argument& array) {
  const auto& comparison = point.test().declared[declared.declared].comparison;
  const bool may_be_smaller = !steps.is_declared() && comparison && !comparison->extent.empty();
  array.expected_shape = may_be_smaller
                             ? leading_box(*declared.expected, array.shape, declared.type.lanes)
                             : array.shape;
  array.expected = std::make_shared<const vectors::Source>(
      Resolver(*declared.expected, declared, array.expected_shape, steps, point).resolve());
  if (steps.count() > 1 && array.elements > 0 && !array.expected->covers_steps) {
    point.fail(declared.expected->line,
               fmt::format("{} is expected for one step, but each of the {} is compared",
                           declared.name, steps.count()));
  }
}

bool takes_default(const suite::Argument& argument) {
  return is_input(argument.role) && argument.inputs.empty();
}

bool has_default_integers(const suite::Test& test) {
  return std::ranges::any_of(test.arguments, [](const suite::Argument& argument) {
    const Scalar scalar = argument.type.scalar;
    return takes_default(argument) && !is_floating(scalar) && size_of(scalar) > 1;
  });
}

unsigned distribution_count(const suite::Test& test) {
  unsigned count = 1;
  // It writes the inputs, so more would only repeat the case.
  if (test.has(suite::Purpose::plant)) return count;
  for (const suite::Argument& argument : test.arguments) {
    if (!takes_default(argument)) continue;
    if (is_floating(argument.type.scalar)) return kFloatDistributions;
    if (size_of(argument.type.scalar) > 1) count = kIntegerDistributions;
  }
  return count;
}

vectors::Source default_source(unsigned distribution, ElementType type, std::uint64_t elements) {
  if (is_floating(type.scalar)) return default_for_floats(distribution, elements * type.lanes);
  const auto [lo, hi] = default_for_integers(distribution, type.scalar);
  return {vectors::Uniform{lo, hi}, 0, fmt::format("uniform({}, {})", lo, hi)};
}

}  // namespace sil::plan
