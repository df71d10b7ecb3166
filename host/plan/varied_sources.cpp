#include "host/plan/varied_sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/numbers/number_types.h"
#include "host/plan/sources.h"
#include "host/vectors/number.h"

namespace sil::plan {
namespace {

using vectors::as_double;
using vectors::Background;
using vectors::number_of;
using vectors::Whole;
using Kind = Variation::Kind;
using Varied = std::optional<vectors::Source>;

// Primes over 64. Their sums and products are exact, so what is tied in the reference is tied in
// any order of operations. And unlike whole numbers, they don't lie on the edges of bins.
constexpr std::array kTiedValues = {19.0 / 64, 43.0 / 64, 71.0 / 64, 101.0 / 64};
constexpr std::uint64_t kMostTiedElements = 1 << 15;
constexpr double kClippedAt = 97.0 / 64;

// As shares of a constant. They are beyond the rounding of float, and no two cancel.
constexpr std::array kNeighbourDistances = {-0x1p-19, 0x1.4p-18, -0x1.6p-10, 0x1.2p-9};

std::optional<Background> background_of(const vectors::Distribution& distribution) {
  return std::visit(
      []<class Each>(const Each& each) -> std::optional<Background> {
        if constexpr (std::is_constructible_v<Background, Each>) return each;
        return std::nullopt;
      },
      distribution);
}

std::string list_of(const std::vector<Number>& values) {
  std::string text;
  for (const Number& value : values) text += (text.empty() ? "" : ", ") + vectors::text_of(value);
  return text;
}

class Varier {
 public:
  Varier(const suite::Argument& declared, const Argument& array, const vectors::Source& source,
         Background background)
      : declared_(declared),
        array_(array),
        source_(source),
        background_(background),
        scalar_(declared.type.scalar) {}

  [[nodiscard]] Varied vary(const Variation& variation) const {
    const bool is_chosen = variation.kind == Kind::near || variation.kind == Kind::only ||
                           variation.kind == Kind::placed;
    if (!takes_default(declared_) && !is_chosen) return std::nullopt;
    switch (variation.kind) {
      case Kind::zeros:
        return {{vectors::Silenced{background_, array_.shape}, 0,
                 source_.text + " with runs of zeros"}};
      case Kind::silence: return {{vectors::Constant{std::int64_t{0}}, 0, "const(0)"}};
      case Kind::ties: return ties();
      case Kind::clipped: return clipped();
      case Kind::negative: return negative();
      case Kind::masked: return masked(-INFINITY);
      case Kind::infinite: return masked(INFINITY);
      case Kind::wide:
      case Kind::large: return wide(variation.kind == Kind::wide);
      case Kind::extremes: return extremes();
      case Kind::near: return near(variation.values);
      case Kind::only: return only(variation.values);
      case Kind::placed: return placed(variation.values);
      case Kind::scaled: break;
    }
    return scaled(variation.values);
  }

 private:
  [[nodiscard]] bool is_integer() const {
    return !is_floating(scalar_) && scalar_ != Scalar::boolean;
  }

  static Varied integers(Whole lo, Whole hi) {
    const vectors::Uniform uniform = {number_of(lo), number_of(hi)};
    return {{uniform, 0, fmt::format("uniform({})", list_of({uniform.lo, uniform.hi}))}};
  }

  [[nodiscard]] Varied planted(const Background& background, std::vector<Number> values,
                               std::string text) const {
    if (values.empty()) return std::nullopt;
    const unsigned spacing = array_.elements <= 64 ? 2 : 4;
    return {{vectors::Planted{background, std::move(values), spacing}, 0, std::move(text)}};
  }

  // Bytes have ties enough. A long array gets its ties from clipped(), since a long sum of few
  // distinct terms rounds the same way again and again, and so drifts as real data would not.
  [[nodiscard]] Varied ties() const {
    if (array_.elements > kMostTiedElements) return std::nullopt;
    if (!is_floating(scalar_)) return size_of(scalar_) > 1 ? integers(0, 3) : std::nullopt;
    std::vector<Number> values;
    for (const double value : kTiedValues) values.insert(values.end(), {value, -value});
    return {{vectors::Planted{background_, values}, 0, "eight values with many ties"}};
  }

  [[nodiscard]] Varied clipped() const {
    if (!is_floating(scalar_)) return std::nullopt;
    return planted(vectors::Uniform{-kClippedAt, kClippedAt}, {kClippedAt, -kClippedAt},
                   "uniform(-1.5, 1.5) with tied extremes");
  }

  // So far that exp() of it underflows, and no further. Wider integers are negative in a default
  // distribution.
  [[nodiscard]] Varied negative() const {
    if (scalar_ == Scalar::f64) return {{vectors::Normal{-800, 8}, 0, "normal(-800, 8)"}};
    if (is_floating(scalar_)) return {{vectors::Normal{-120, 1}, 0, "normal(-120, 1)"}};
    return scalar_ == Scalar::i8 ? integers(INT8_MIN, -1) : std::nullopt;
  }

  [[nodiscard]] Varied masked(double infinity) const {
    if (!is_floating(scalar_) || !format_of(scalar_).has_infinity || array_.elements < 2)
      return std::nullopt;
    // x[rows * columns] has rows that its shape does not show.
    const bool shows_rows = declared_.dimensions.back().names_used().size() <= 1;
    const std::uint64_t row_length = shows_rows ? array_.shape.back() * declared_.type.lanes : 0;
    return {{vectors::Masked{background_, infinity, row_length}, 0,
             fmt::format("{} with {}", source_.text, infinity)}};
  }

  // Bytes have their whole range anyway.
  [[nodiscard]] Varied wide(bool is_whole_range) const {
    if (!is_integer() || size_of(scalar_) == 1) return std::nullopt;
    const vectors::Limits limits = vectors::limits_of(scalar_);
    if (is_whole_range) return integers(limits.lowest, limits.highest);
    const Whole reach = Whole{1} << (size_of(scalar_) == 2 ? 12 : size_of(scalar_) == 4 ? 25 : 54);
    return integers(std::max(-reach, limits.lowest), reach);
  }

  [[nodiscard]] Varied extremes() const {
    if (!is_integer()) return std::nullopt;
    const auto [lowest, highest] = vectors::limits_of(scalar_);
    return planted(
        background_,
        {number_of(highest), number_of(lowest), number_of(highest - 1), number_of(lowest + 1)},
        source_.text + " with the ends of its type");
  }

  // Whether the array's type and its domain have this number, as it is stored.
  [[nodiscard]] bool may_have(const Number& value) const {
    if (!vectors::holds(scalar_, value)) return false;
    if (takes_default(declared_)) return true;
    const auto& domain = std::get<vectors::Uniform>(background_);
    if (!is_floating(scalar_)) {
      const auto whole = vectors::as_whole(value);
      return whole >= vectors::as_whole(domain.lo) && whole <= vectors::as_whole(domain.hi);
    }
    const double stored = vectors::rounded(value, scalar_);
    return stored >= as_double(domain.lo) && stored < as_double(domain.hi);
  }

  [[nodiscard]] bool is_exact(const Number& value) const {
    return !is_floating(scalar_) || !std::isfinite(as_double(value)) ||
           vectors::rounded(value, scalar_) == as_double(value);
  }

  [[nodiscard]] std::vector<Number> neighbours_of(const Number& value) const {
    const double real = as_double(value);
    if (!std::isfinite(real)) return {};
    if (!is_floating(scalar_)) {
      const std::optional<Whole> whole = vectors::as_whole(value);
      if (!whole) return {std::floor(real), std::ceil(real)};
      return {number_of(*whole - 1), number_of(*whole + 1)};
    }
    std::vector<Number> neighbours;
    for (const double share : kNeighbourDistances) {
      const double distance =
          std::max(std::fabs(share * (real == 0 ? 1 : real)), format_of(scalar_).spacing(real));
      neighbours.emplace_back(real + std::copysign(distance, share));
    }
    return neighbours;
  }

  [[nodiscard]] Varied near(const std::vector<Number>& constants) const {
    if (scalar_ == Scalar::boolean) return std::nullopt;
    std::vector<Number> themselves;
    std::vector<Number> neighbours;
    std::vector<Number> used;
    for (const Number& constant : constants) {
      if (!takes_default(declared_) && !may_have(constant)) continue;
      const std::size_t before = themselves.size() + neighbours.size();
      if (may_have(constant) && is_exact(constant)) themselves.push_back(constant);
      for (const Number& neighbour : neighbours_of(constant)) {
        if (may_have(neighbour)) neighbours.push_back(neighbour);
      }
      if (themselves.size() + neighbours.size() > before) used.push_back(constant);
    }
    std::vector<Number> values = themselves;
    for (const auto* more : {&neighbours, &themselves})
      values.insert(values.end(), more->begin(), more->end());
    return planted(background_, std::move(values),
                   fmt::format("{} with numbers at and near {}", source_.text, list_of(used)));
  }

  [[nodiscard]] Varied only(std::vector<Number> values) const {
    std::erase_if(values, [&](const Number& value) { return !may_have(value); });
    if (values.empty()) return std::nullopt;
    return {{vectors::Planted{background_, values}, 0, "only " + list_of(values)}};
  }

  [[nodiscard]] Varied placed(const std::vector<Number>& values) const {
    if (values.empty() || values.size() > 3 || !may_have(values[0])) return std::nullopt;
    vectors::Placed placed{values[0]};
    std::string where = "everywhere";
    if (values.size() > 1) {
      const auto first = vectors::as_whole(values[1]);
      const auto count = values.size() == 3 ? vectors::as_whole(values[2]) : 1;
      if (first < 0 || first >= Whole{array_.elements} * declared_.type.lanes || count < 1)
        return std::nullopt;
      placed.first = static_cast<std::uint64_t>(first.value_or(0));
      placed.count = static_cast<std::uint64_t>(count.value_or(1));
      where = placed.count == 1 ? fmt::format("at {}", placed.first)
                                : fmt::format("{} times from {} on", placed.count, placed.first);
    }
    vectors::Source source = source_;
    source.text += fmt::format(" with {} {}", vectors::text_of(placed.value), where);
    source.placed.push_back(placed);
    return source;
  }

  [[nodiscard]] Varied scaled(const std::vector<Number>& values) const {
    if (values.empty() || values.size() > 2 || scalar_ == Scalar::boolean) return std::nullopt;
    const double factor = as_double(values[0]);
    const double offset = values.size() == 2 ? as_double(values[1]) : 0;
    const auto* uniform = std::get_if<vectors::Uniform>(&background_);
    const auto* normal = std::get_if<vectors::Normal>(&background_);
    const auto moved = [&](const Number& number) { return as_double(number) * factor + offset; };
    if (uniform == nullptr) {
      const vectors::Normal before = normal != nullptr ? *normal : vectors::Normal();
      const vectors::Normal after = {moved(before.mean), std::fabs(before.deviation * factor)};
      if (!std::isfinite(after.mean + after.deviation)) return std::nullopt;
      return {{after, 0, fmt::format("normal({}, {})", after.mean, after.deviation)}};
    }
    const double lo = std::min(moved(uniform->lo), moved(uniform->hi));
    const double hi = std::max(moved(uniform->lo), moved(uniform->hi));
    if (!std::isfinite(hi - lo)) return std::nullopt;
    if (is_floating(scalar_)) {
      if (!may_have(lo) || !may_have(hi)) return std::nullopt;
      return {{vectors::Uniform{lo, hi}, 0, fmt::format("uniform({}, {})", lo, hi)}};
    }
    const auto clamped = [limits = vectors::limits_of(scalar_)](double end) {
      const auto whole = static_cast<Whole>(std::clamp(std::round(end), -0x1p65, 0x1p65));
      return std::clamp(whole, limits.lowest, limits.highest);
    };
    return integers(clamped(lo), clamped(hi));
  }

  const suite::Argument& declared_;
  const Argument& array_;
  const vectors::Source& source_;
  Background background_;
  Scalar scalar_;
};

}  // namespace

bool may_vary(const suite::Argument& declared, const vectors::Source& source) {
  return takes_default(declared) ? background_of(source.distribution).has_value()
                                 : std::holds_alternative<vectors::Uniform>(source.distribution);
}

std::optional<vectors::Source> varied_source(const Variation& variation,
                                             const suite::Argument& declared, const Argument& array,
                                             const vectors::Source& source) {
  // It needs no background, and so may follow any other variation.
  const bool is_free = variation.kind == Variation::Kind::placed && takes_default(declared);
  if (!is_free && !may_vary(declared, source)) return std::nullopt;
  return Varier(declared, array, source, background_of(source.distribution).value_or(Background()))
      .vary(variation);
}

}  // namespace sil::plan
