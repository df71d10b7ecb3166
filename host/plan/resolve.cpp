#include "host/plan/resolve.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "host/plan/sources.h"
#include "host/plan/varied_sources.h"
#include "host/suite/words.h"
#include "host/vectors/number.h"
#include "host/vectors/random.h"

namespace sil::plan {
namespace {

using suite::in_quotes;

std::uint64_t size_from(const suite::Expression& expression, std::string_view what, unsigned line,
                        const Point& point) {
  const std::int64_t size = point.integer(expression, line);
  if (size < 0) {
    point.fail(line,
               fmt::format("the {} {} is negative: {}", what, in_quotes(expression.text()), size));
  }
  return size;
}

std::array<std::uint64_t, 3> extents_from(const std::vector<suite::Expression>& expressions,
                                          std::string_view key, const Point& point) {
  std::array<std::uint64_t, 3> extents = {1, 1, 1};
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    extents.at(i) = size_from(expressions[i], key, point.test().line_of(key), point);
  }
  return extents;
}

Steps steps_of(const Point& point) {
  constexpr std::int64_t kMostSteps = 1'000'000;
  const suite::Test& test = point.test();
  if (!test.steps) return {};
  const std::int64_t steps = point.integer(*test.steps, test.line_of("steps"));
  if (steps < 1 || steps > kMostSteps) {
    point.fail(test.line_of("steps"),
               fmt::format(R"("steps" must be from 1 to 1,000,000, not {})", steps));
  }
  return Steps(steps);
}

// A struct's field has `count` of its numbers, from the `first`.
std::vector<std::byte> bytes_of_scalar(const suite::Argument& declared, const Point& point,
                                       std::size_t first, std::size_t count) {
  const std::string& name = point.test().declared[declared.declared].name;
  const std::vector<suite::Parameter>& parameters = point.test().parameters;
  const auto parameter = std::find_if(parameters.begin(), parameters.end(),
                                      [&](const auto& each) { return each.name == name; });
  const std::size_t position = parameter - parameters.begin();
  const suite::Value* value = point.value(position);
  const bool has_formulas = value != nullptr && !value->formulas.empty();
  const std::vector<Number> derived =
      has_formulas ? point.numbers_of(*value) : std::vector<Number>();
  const std::span<const Number> lanes =
      value != nullptr ? std::span(has_formulas ? derived : value->numbers).subspan(first, count)
                       : point.numbers().subspan(position, 1);

  const Scalar scalar = declared.type.scalar;
  std::vector<std::byte> bytes(count * size_of(scalar));
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    if (!vectors::holds(scalar, lanes[i])) {
      point.fail(value != nullptr ? value->line : parameter->line,
                 fmt::format("{} cannot hold {}", in_quotes(declared.declaration),
                             vectors::text_of(lanes[i])));
    }
    vectors::store(lanes[i], scalar, &bytes[i * size_of(scalar)]);
  }
  return bytes;
}

// Adds an array's bytes to `total`.
void measure(const suite::Argument& declared, const Point& point, Argument& argument,
             std::uint64_t calls, std::uint64_t& total) {
  argument.shape.reserve(declared.dimensions.size());
  for (const suite::Expression& dimension : declared.dimensions) {
    argument.shape.push_back(size_from(dimension, "dimension", declared.line, point));
  }
  bool overflows = false;
  for (const std::uint64_t size : argument.shape) {
    overflows |= __builtin_mul_overflow(argument.elements, size, &argument.elements);
  }
  overflows |= __builtin_mul_overflow(argument.elements, declared.type.bytes(), &argument.bytes);
  std::uint64_t in_all_steps = 0;
  overflows |= __builtin_mul_overflow(
      argument.bytes, declared.role == suite::Role::scratch ? 1 : calls, &in_all_steps);
  if (is_array(declared.role)) overflows |= __builtin_add_overflow(total, in_all_steps, &total);
  if (overflows || total > INT64_MAX) {
    point.fail(declared.line,
               fmt::format("the size of {} overflows: it is [{}]", in_quotes(declared.declaration),
                           fmt::join(argument.shape, "][")));
  }
}

// Sets the steps, the launch and the size of `result`, and gives its arguments.
std::vector<Argument> evaluate(const Point& point, unsigned distribution, Case& result) {
  const suite::Test& test = point.test();
  for (const std::size_t parameter : test.derived)
    static_cast<void>(point.numbers_of(*point.value(parameter)));
  result.steps = steps_of(point);
  std::vector<Argument> arguments(test.arguments.size());
  std::size_t numbers_taken = 0;
  for (std::size_t i = 0; i < test.arguments.size(); ++i) {
    const suite::Argument& declared = test.arguments[i];
    Argument& argument = arguments[i];
    measure(declared, point, argument, result.steps.count(), result.total_bytes);
    if (test.declared[declared.declared].first == i) numbers_taken = 0;
    if (declared.role == suite::Role::value) {
      const std::size_t count = argument.elements * declared.type.lanes;
      argument.value = bytes_of_scalar(declared, point, numbers_taken, count);
      numbers_taken += count;
    }
    if (is_input(declared.role)) {
      vectors::Source source =
          takes_default(declared)
              ? default_source(distribution, declared.type, argument.elements)
              : resolve_input(*point.source(i), declared, argument, result.steps, point);
      source.key = hash_of(declared.name);
      argument.source = std::make_shared<const vectors::Source>(std::move(source));
    }
    if (declared.expected) resolve_expected(declared, result.steps, point, argument);
  }

  result.grid = extents_from(test.grid, "grid", point);
  result.block = extents_from(test.block, "block", point);
  if (test.shared)
    result.shared_bytes = size_from(*test.shared, "shared size", test.line_of("shared"), point);
  return arguments;
}

// Returns whether each variation has changed an array.
bool vary(const suite::Test& test, const Variations& variations, std::vector<Argument>& arguments) {
  bool all_change = true;
  for (const Variation& variation : variations) {
    bool changes = false;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      Argument& array = arguments[i];
      if (!array.source || variation.argument.value_or(i) != i) continue;
      auto source = varied_source(variation, test.arguments[i], array, *array.source);
      if (!source) continue;
      source->key = array.source->key;
      array.source = std::make_shared<const vectors::Source>(*std::move(source));
      changes = true;
    }
    all_change &= changes;
  }
  return all_change;
}

// Only tells items apart, so it need be neither stable nor strong.
std::uint64_t joined(std::uint64_t hash, std::uint64_t more) {
  return (std::rotl(hash, 23) ^ more) * 0x9e3779b97f4a7c15;
}

}  // namespace

CaseMaker::CaseMaker(const Space& space, std::uint64_t seed)
    : space_(space), seed_(seed), settings_(space.test().parameters.size()) {}

Case CaseMaker::resolve(Coordinates coordinates) {
  const suite::Test& test = space_.test();
  const Point point = space_.point(coordinates);
  Case result;

  result.params.reserve(test.parameters.size());
  for (std::size_t i = 0; i < test.parameters.size(); ++i) {
    const suite::Parameter& parameter = test.parameters[i];
    result.params.push_shared(setting_at(point, i));
    if (point.value(i) != nullptr && parameter.kind == suite::Parameter::Kind::define) {
      result.defines.push_back(parameter.name + "=" + point.value(i)->text);
    }
  }

  result.key = vectors::mix(seed_, space_.hash_of_parameters(coordinates.combination));
  for (const std::int64_t value : coordinates.range_values)
    result.key = vectors::mix(result.key, value);

  const auto reference = test.helpers.find(suite::Purpose::reference);
  if (test.key_lines.contains("compare") ||
      (reference != test.helpers.end() && reference->second.arguments))
    result.numbers.assign(point.numbers().begin(), point.numbers().end());
  result.arguments.reserve(test.arguments.size());
  std::vector<Argument> arguments = evaluate(point, coordinates.distribution, result);
  vary(test, coordinates.variations, arguments);
  for (Argument& argument : arguments) result.arguments.push_shared(shared(std::move(argument)));
  if (!coordinates.variations.empty()) result.origin = Origin::more_inputs;
  result.coordinates = std::move(coordinates);
  return result;
}

CaseMaker::Size CaseMaker::size_at(const Coordinates& coordinates) const {
  Case outline;
  const std::vector<Argument> arguments =
      evaluate(space_.point(coordinates), coordinates.distribution, outline);
  Size size{outline.total_bytes};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const suite::Argument& declared = space_.test().arguments[i];
    const Argument& array = arguments[i];
    if (takes_default(declared))
      size.default_elements = std::max(size.default_elements, array.elements);
    if (array.source && array.elements > size.variable_elements &&
        may_vary(declared, *array.source)) {
      size.variable_elements = array.elements;
      size.short_axes = std::ranges::count_if(array.shape, [](auto length) { return length < 4; });
    }
  }
  return size;
}

bool CaseMaker::is_varied_at(const Coordinates& coordinates) const {
  Case outline;
  std::vector<Argument> arguments =
      evaluate(space_.point(coordinates), coordinates.distribution, outline);
  return vary(space_.test(), coordinates.variations, arguments);
}

std::shared_ptr<const NamedSetting> CaseMaker::setting_at(const Point& point,
                                                          std::size_t parameter) {
  const suite::Parameter& declared = point.test().parameters[parameter];
  const suite::Value* value = point.value(parameter);
  if (value != nullptr && !value->formulas.empty() && value->numbers.size() == 1) {
    return std::make_shared<const NamedSetting>(
        declared.name,
        std::visit([](auto each) { return Setting(each); }, point.numbers()[parameter]));
  }
  const std::int64_t choice = value != nullptr ? value - declared.values.data()
                                               : std::get<std::int64_t>(point.numbers()[parameter]);
  auto& known = settings_[parameter][choice];
  if (!known) {
    known = std::make_shared<const NamedSetting>(declared.name,
                                                 value != nullptr ? value->setting : choice);
  }
  return known;
}

// An item that only has another's hash takes its place, and so is merely not shared.
std::shared_ptr<const Argument> CaseMaker::shared(Argument argument) {
  std::uint64_t hash = joined(argument.bytes, argument.value.size());
  for (const std::byte byte : argument.value) hash = joined(hash, std::to_integer<unsigned>(byte));
  for (const std::uint64_t length : argument.shape) hash = joined(hash, length);
  for (auto* source : {&argument.source, &argument.expected}) {
    if (!*source) continue;
    const std::uint64_t own = joined(
        joined(std::hash<std::string>()((*source)->text), (*source)->key), argument.elements);
    auto& known = sources_[own];
    if (!known || *known != **source) known = *source;
    *source = known;
    hash = joined(hash, own);
  }
  auto& known = arguments_[hash];
  if (!known || *known != argument) known = std::make_shared<const Argument>(std::move(argument));
  return known;
}

}  // namespace sil::plan
