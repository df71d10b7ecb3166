#include "host/verdict/pattern.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "common/numbers/number_types.h"

namespace sil::verdict {
namespace {

using Indices = std::vector<std::size_t>;
using Shape = std::vector<std::uint64_t>;

// Fewer could fit a pattern by chance.
constexpr std::size_t kFewestForValues = 3;
constexpr std::size_t kMostSampled = 4096;

// The wrong elements' positions along one axis.
struct Span {
  std::uint64_t length = 0;
  std::uint64_t first = UINT64_MAX;
  std::uint64_t last = 0;
};

std::vector<Span> spans_of(const Indices& wrong, const Shape& shape) {
  std::vector<Span> spans(shape.size());
  for (std::size_t flat : wrong) {
    for (std::size_t axis = shape.size(); axis-- > 0; flat /= shape[axis]) {
      const std::uint64_t position = flat % shape[axis];
      spans[axis] = {shape[axis], std::min(spans[axis].first, position),
                     std::max(spans[axis].last, position)};
    }
  }
  return spans;
}

// "element", "row", "column", "index of dimension 2".
std::string noun_for(std::size_t axis, std::size_t rank) {
  if (rank == 1) return "element";
  if (rank == 2) return axis == 0 ? "row" : "column";
  return fmt::format("slice of dimension {}", axis);
}

std::optional<std::string> tail(const Span& span, const std::string& noun, const Shape& block) {
  if (span.last + 1 != span.length || span.first == 0) return std::nullopt;
  Shape steps;
  for (const std::uint64_t threads : block) {
    if (threads > 1) steps.push_back(threads);
  }
  const std::size_t own_steps = steps.size();
  steps.insert(steps.end(), {1024, 512, 256, 128, 64, 32, 16, 8, 4});
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (span.first != span.length / steps[i] * steps[i]) continue;
    // One wrong element at the end fits too many sizes, unless the size is the block's own.
    if (i >= own_steps && span.first == span.last) break;
    return fmt::format(
        "Only the tail past the last whole {} of {} is wrong, from {} {} on. Does a division round "
        "down?",
        i < own_steps ? "block" : "group", steps[i], noun, span.first);
  }
  return std::nullopt;
}

std::optional<std::string> border(const Span& span, const std::string& noun) {
  if (span.first != span.last || span.length < 3) return std::nullopt;
  if (span.first != 0 && span.last + 1 != span.length) return std::nullopt;
  return fmt::format("Only the {} {} is wrong. Check the bound on that border.",
                     span.first == 0 ? "first" : "last", noun);
}

bool is_on_frame(std::size_t flat, const Shape& shape) {
  const std::size_t row = flat / shape[1];
  const std::size_t column = flat % shape[1];
  return row == 0 || column == 0 || row + 1 == shape[0] || column + 1 == shape[1];
}

class Values {
 public:
  Values(const Indices& wrong, const Tensor& got, const Tensor& want)
      : got_(got), want_(want), rms_(scale_of(want).rms) {
    const std::size_t step = wrong.size() / kMostSampled + 1;
    for (std::size_t i = 0; i < wrong.size(); i += step) sample_.push_back(wrong[i]);
    const Scalar scalar = got.scalar();
    if (is_floating(scalar)) slack_ = 0x1p-16;
    if (is_narrower_than_float(scalar))
      slack_ = std::max(0x1p-7, format_of(scalar).unit_roundoff());
  }

  // Whether each wrong element is the one that belongs at `origin(index)`, where that exists.
  [[nodiscard]] bool are_moved(const std::function<std::size_t(std::size_t)>& origin) const {
    std::size_t matches = 0;
    for (const std::size_t index : sample_) {
      if (origin(index) >= want_.count()) continue;
      if (!is_near(got_.value(index), want_.value(origin(index)))) return false;
      ++matches;
    }
    // Small errors in a flat output match anything.
    return matches >= kFewestForValues && !are_scaled_by(1);
  }

  [[nodiscard]] std::optional<double> common_factor() const {
    const std::size_t largest = *std::max_element(
        sample_.begin(), sample_.end(),
        [&](auto a, auto b) { return std::fabs(want_.value(a)) < std::fabs(want_.value(b)); });
    const double factor = got_.value(largest) / want_.value(largest);
    const bool is_evident = std::isfinite(factor) && std::fabs(factor - 1) > 8 * slack_;
    return is_evident && are_scaled_by(factor) ? std::optional(factor) : std::nullopt;
  }

  // The root mean square of the errors, over that of the values.
  [[nodiscard]] double relative_error() const {
    double errors = 0;
    for (const std::size_t index : sample_) {
      errors += std::pow((got_.value(index) - want_.value(index)) / rms_, 2);
    }
    return std::sqrt(errors / static_cast<double>(sample_.size()));
  }

 private:
  [[nodiscard]] bool is_near(double got, double want) const {
    return std::fabs(got - want) <=
           slack_ * (std::fabs(want) + std::min(rms_, 16 * std::fabs(got)));
  }

  [[nodiscard]] bool are_scaled_by(double factor) const {
    return std::all_of(sample_.begin(), sample_.end(), [&](std::size_t index) {
      return is_near(got_.value(index), factor * want_.value(index));
    });
  }

  const Tensor& got_;
  const Tensor& want_;
  double rms_;
  double slack_ = 0;
  Indices sample_;
};

std::optional<std::string> rearrangement(const Values& values, const Shape& shape) {
  if (shape.size() == 2 && shape[0] > 1 && shape[1] > 1 &&
      values.are_moved([&](std::size_t i) { return i % shape[0] * shape[1] + i / shape[0]; })) {
    return "The values are right, but transposed.";
  }
  const std::size_t row = shape.size() > 1 ? shape.back() : 0;
  for (const bool is_late : {true, false}) {
    // What is shifted in at the end of a row is anything.
    const auto along_row = [&](std::size_t i) {
      const bool at_end = row > 0 && i % row == (is_late ? 0 : row - 1);
      return at_end ? SIZE_MAX : is_late ? i - 1 : i + 1;
    };
    if (values.are_moved(along_row)) {
      return fmt::format("The values are shifted by one: element i holds what belongs at i {} 1.",
                         is_late ? '-' : '+');
    }
    if (row > 0 && values.are_moved([&](std::size_t i) { return is_late ? i - row : i + row; })) {
      return fmt::format("The values are shifted by one row: row r holds what belongs in r {} 1.",
                         is_late ? '-' : '+');
    }
  }
  return std::nullopt;
}

std::optional<std::string> coarse_rounding(double error, Scalar scalar) {
  const auto is_about = [&](double roundoff) {
    return error > roundoff / 8 && error < roundoff * 3;
  };
  const auto sentence = [&](const char* formats) {
    return fmt::format(
        "The errors, about {:.1g} of the values, are the size of {} rounding. Look for a narrow "
        "type, or for a difference of nearly equal numbers.",
        error, formats);
  };
  if (is_narrower_than_float(scalar)) return std::nullopt;
  if (is_about(0x1p-11)) return sentence("half or tf32");
  if (is_about(0x1p-8)) return sentence("bfloat16");
  if (scalar == Scalar::f64 && is_about(0x1p-24)) return sentence("float");
  return std::nullopt;
}

}  // namespace

std::vector<std::string> patterns_of_place(const Indices& wrong, const Shape& shape,
                                           const Shape& block) {
  if (wrong.empty()) return {};
  const std::vector<Span> spans = spans_of(wrong, shape);
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    // In more dimensions, a few stray elements make no pattern.
    if (shape.size() > 1 && wrong.size() < 2) break;
    const std::string noun = noun_for(axis, shape.size());
    if (auto sentence = tail(spans[axis], noun, block)) return {*sentence};
    if (auto sentence = border(spans[axis], noun)) return {*sentence};
  }
  if (shape.size() == 2 && std::min(shape[0], shape[1]) >= 5 && wrong.size() >= 4 &&
      std::all_of(wrong.begin(), wrong.end(), [&](auto i) { return is_on_frame(i, shape); })) {
    return {"Only elements on the border are wrong."};
  }
  return {};
}

std::vector<std::string> patterns_of_value(const Indices& wrong, const Shape& shape,
                                           const Tensor& got, const Tensor& want) {
  if (wrong.size() < kFewestForValues) return {};
  const Values values(wrong, got, want);
  if (auto sentence = rearrangement(values, shape)) return {*sentence};
  if (const auto factor = values.common_factor()) {
    if (*factor == 0) return {"The wrong elements are all 0."};
    return {
        fmt::format("The wrong elements are off by a constant factor: {:.6g} times what is "
                    "right, or 1 / {:.6g}.",
                    *factor, 1 / *factor)};
  }
  // Rounding touches most elements.
  if (!is_floating(got.scalar()) || wrong.size() * 4 < got.count()) return {};
  if (auto sentence = coarse_rounding(values.relative_error(), got.scalar())) return {*sentence};
  return {};
}

}  // namespace sil::verdict
