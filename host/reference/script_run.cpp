#include "host/reference/script_run.h"

#include <fmt/format.h>

#include "common/numbers/number_types.h"
#include "host/code/bounded_outputs.h"
#include "host/reference/script_values.h"
#include "host/vectors/number.h"

namespace sil::reference {
using suite::Purpose;
using suite::Role;
using Failure = Interpreter::Failure;

namespace {

Shape leading_axes(Shape shape, std::size_t rank) {
  shape.resize(rank);
  return shape;
}

// A field comes with the axes of its one struct in front: two in Octave, and any in Python.
void drop_axes_of_struct(Shape& shape, const suite::HostFunction& function, std::size_t rank) {
  if (function.language == suite::HostFunction::Language::octave)
    rank = shape.size() - std::min<std::size_t>(shape.size(), 2);
  while (shape.size() > rank && shape[0] == 1) shape.erase(shape.begin());
}

// The leading box of `whole` that an array of this shape fills, if only the first `rank` axes may
// be shorter. The others are those of a struct's field.
std::optional<Shape> box_of(const Shape& given, const Shape& whole, std::size_t rank) {
  if (count_of(given) == 0) return data::leading_box(given, whole);
  const Shape of_field(whole.begin() + static_cast<std::ptrdiff_t>(rank), whole.end());
  Shape outer = given;
  for (Shape rest = data::without_ones(of_field); !rest.empty(); rest.pop_back()) {
    while (!outer.empty() && outer.back() == 1) outer.pop_back();
    if (outer.empty() || outer.back() != rest.back()) return std::nullopt;
    outer.pop_back();
  }
  while (outer.size() > rank && outer.back() == 1) outer.pop_back();
  std::optional<Shape> box = data::leading_box(outer, leading_axes(whole, rank));
  if (box) box->insert(box->end(), of_field.begin(), of_field.end());
  return box;
}

}  // namespace

ScriptRun::ScriptRun(Script& script, os::SharedArena& arena, const plan::Case& planned,
                     Tensors inputs, bool is_wide, std::chrono::milliseconds limit)
    : outputs(script.test.arguments.size() + 1),
      script_(script),
      arena_(arena),
      test_(script.test),
      planned_(planned),
      given_(script.given()),
      inputs_(std::move(inputs)),
      is_wide_(is_wide),
      limit_(limit),
      turn_(script.interpreter->turn()) {
  for (const Parameter& parameter : script.convention.parameters) {
    for (std::size_t i = parameter.first;
         is_output(parameter.role) && i < parameter.first + parameter.count; ++i) {
      outputs[i] = Tensor(arena, type_of(i, true).scalar,
                          count_of(shape_of(i)) * type_of(i, true).lanes * planned.steps.count());
    }
  }
}

void ScriptRun::step() {
  if (planned_.steps.is_declared() && step_ == 0) script_.ask("reset");
  // It may have to be loaded again, which its own limit must not count.
  if (step_ == 0 && (planned_.steps.is_declared() || !script_.interpreter->is_running()))
    script_.ask("arity");
  lent_.clear();
  std::string arguments;
  std::string results;
  std::size_t result_count = 0;
  for (const Parameter& parameter : given_) write_argument(parameter, arguments);
  for (const Parameter& parameter : script_.convention.parameters) {
    if (!is_returned(parameter)) continue;
    const auto place = std::ranges::find(given_, parameter.name, &Parameter::name);
    write_wish(parameter, place == given_.end() ? -1 : static_cast<int>(place - given_.begin()),
               results);
    ++result_count;
  }
  try {
    const bool is_strict = planned_.is_varied() && is_python();
    take_results(script_.ask(is_strict ? "strict_call" : "call",
                             fmt::format("{} {} {} {} {} {}\n", given_.size(), result_count,
                                         direction, jitter.size == 0 ? 0 : std::ilogb(jitter.size),
                                         jitter.draw, static_cast<int>(jitter.aim)) +
                                 arguments + results,
                             limit_));
  } catch (const Failure& failure) {
    if (!planned_.steps.is_declared()) throw;
    throw Failure(failure.kind, fmt::format("at step {} {}", step_, failure.what()),
                  failure.was_raised);
  }
  ++step_;
}

Shape ScriptRun::shape_of(std::size_t argument) const {
  return argument < test_.arguments.size() ? planned_.arguments[argument].shape : Shape();
}

ElementType ScriptRun::type_of(std::size_t argument, bool as_output) const {
  if (argument == test_.arguments.size()) return {Scalar::boolean};
  ElementType type = test_.arguments[argument].type;
  if (!is_floating(type.scalar) || (as_output && script_.purpose != Purpose::reference))
    return type;
  type.scalar = as_output || is_wide_ ? Scalar::f64 : at_least_float(type.scalar);
  return type;
}

std::vector<std::pair<const ScriptRun::Parameter*, std::size_t>> ScriptRun::parts_of(
    const Parameter& parameter) const {
  std::vector<std::pair<const Parameter*, std::size_t>> parts;
  for (std::size_t i = parameter.first; i < parameter.first + parameter.count; ++i)
    parts.emplace_back(&parameter, i);
  for (const Parameter& each : script_.convention.parameters) {
    if (each.holder && each.holder->name == parameter.name) parts.emplace_back(&each, each.first);
  }
  return parts;
}

bool ScriptRun::is_returned(const Parameter& parameter) const {
  const auto& all = script_.convention.parameters;
  return is_output(parameter.role) &&
         (!parameter.holder ||
          !is_output(std::ranges::find(all, parameter.holder->name, &Parameter::name)->role));
}

Tensor ScriptRun::input_of(const Parameter& parameter, std::size_t argument) const {
  const ElementType declared = test_.arguments[argument].type;
  if (parameter.role == Role::scratch) {
    Tensor zeros(arena_, declared.scalar, count_of(shape_of(argument)) * declared.lanes);
    std::fill(zeros.bytes().begin(), zeros.bytes().end(), std::byte{0});
    return zeros;
  }
  if (parameter.per_step) return inputs_[argument].part(step_, planned_.steps.count());
  if (parameter.role != Role::inout || step_ == 0) return inputs_[argument];
  // The code under test keeps a narrow state narrow, however the reference computes.
  const Tensor carried = outputs[argument].part(step_ - 1, planned_.steps.count());
  return is_narrower_than_float(declared.scalar) ? carried.copy_as(declared.scalar) : carried;
}

void ScriptRun::write_argument(const Parameter& parameter, std::string& to) {
  Shape outer = parameter.count > 0 ? shape_of(parameter.first) : Shape();
  outer.resize(parameter.rank);
  if (parameter.is_null && is_python()) {
    to += "-1 0\n";
    return;
  }
  if (parameter.is_null) outer = {0, 0};
  const auto parts = parts_of(parameter);
  to += fmt::format("{} {} {}\n", parameter.record ? parts.size() : 0, outer.size(),
                    fmt::join(outer, " "));
  if (parameter.is_null) write_array(Tensor(arena_, Scalar::f64, 0), Scalar::f64, false, outer, to);
  if (parameter.counts_steps || parameter.is_untyped()) {
    const Number value =
        parameter.counts_steps ? Number(std::int64_t{step_}) : parameter.number(planned_.numbers);
    // In MATLAB, arithmetic with an integer would round.
    const Scalar scalar = !is_python() || std::holds_alternative<double>(value) ? Scalar::f64
                          : vectors::holds(Scalar::i32, value)                  ? Scalar::i32
                          : vectors::holds(Scalar::i64, value)                  ? Scalar::i64
                                                                                : Scalar::u64;
    const Tensor number(arena_, scalar, 1);
    vectors::store(value, scalar, number.at(0));
    write_array(number, scalar, false, {}, to);
  }
  for (const auto& [owner, i] : parts) {
    const suite::Argument& argument = test_.arguments[i];
    if (parameter.record) to += argument.name.substr(parameter.name.size() + 1) + "\n";
    Shape shape = shape_of(i);
    if (owner != &parameter) shape.insert(shape.begin(), outer.begin(), outer.end());
    if (argument.type.lanes > 1 && !argument.is_complex()) shape.push_back(argument.type.lanes);
    // Integers may have been widened, to see whether the function overflows.
    const Tensor input = input_of(*owner, i);
    const Scalar scalar = is_floating(input.scalar()) ? type_of(i, false).scalar : input.scalar();
    if (is_python() && input.bytes().size() >= kBytesWorthPlacing) {
      lent_.push_back(point_to_array(input, scalar, argument.is_complex(), shape, to));
    } else {
      write_array(input, scalar, argument.is_complex(), shape, to);
    }
  }
}

void ScriptRun::write_wish(const Parameter& parameter, int position, std::string& to) const {
  auto fields = parts_of(parameter);
  if (!parameter.record) fields.clear();
  to += fmt::format("{} {}", fields.size(), position);
  if (is_python() && parameter.type.lanes == 1 && !parameter.record) {
    const Tensor room = outputs[parameter.first].part(step_, planned_.steps.count());
    if (room.scalar() == Scalar::f64 && room.bytes().size() >= kBytesWorthPlacing)
      to += fmt::format(" {} {}", place_of(room), fmt::join(shape_of(parameter.first), " "));
  }
  to += '\n';
  for (const auto& [owner, i] : fields)
    to += test_.arguments[i].name.substr(parameter.name.size() + 1) + "\n";
}

void ScriptRun::take_results(const std::string& reply) {
  std::string_view rest = reply;
  std::map<const Parameter*, Shape> boxes;
  for (const Parameter& parameter : script_.convention.parameters) {
    if (!is_returned(parameter)) continue;
    for (const auto& [owner, i] : parts_of(parameter)) {
      if (take_placed(rest)) continue;
      try {
        data::Array returned = read_array(rest);
        if (owner != &parameter) drop_axes_of_struct(returned.shape, script_.function, owner->rank);
        const Shape box = take_result(*owner, i, returned);
        if (box != shape_of(i)) boxes[owner] = box;
      } catch (const data::Unusable& unusable) {
        const std::string name =
            i < test_.arguments.size() ? test_.arguments[i].name : "its verdict";
        throw Failure(FindingKind::mismatch,
                      fmt::format("returns an array for {} that {}", name, unusable.what()));
      }
    }
  }
  for (const auto& [parameter, box] : boxes) check_covers_extent(*parameter, box);
}

Shape ScriptRun::take_result(const Parameter& parameter, std::size_t argument,
                             const data::Array& returned) {
  const bool is_complex =
      argument < test_.arguments.size() && test_.arguments[argument].is_complex();
  const data::Array array = data::as_elements(returned, type_of(argument, true), is_complex);
  Shape shape = shape_of(argument);
  const Tensor part = outputs[argument].part(step_, planned_.steps.count());
  if (data::without_ones(array.shape) == data::without_ones(shape) ||
      (array.bytes.empty() && part.count() == 0)) {
    std::memcpy(part.at(0), array.data(), array.bytes.size());
    return shape;
  }
  const bool is_bounded = code::may_size_itself(test_, parameter);
  const bool may_be_smaller =
      script_.purpose == Purpose::reference && (is_bounded || verdict::has_extent(parameter));
  const std::optional<Shape> box =
      may_be_smaller ? box_of(array.shape, shape, is_bounded ? parameter.rank : shape.size())
                     : std::nullopt;
  if (!box)
    throw data::Unusable(
        fmt::format("is {}, not {}", shape_text(returned.shape), shape_text(shape)));
  const Tensor given(arena_, part.scalar(), array.bytes.size() / size_of(part.scalar()));
  std::memcpy(given.at(0), array.data(), array.bytes.size());
  verdict::place_box(given, *box, part, shape);
  if (is_bounded) outputs[argument].set_box(leading_axes(*box, parameter.rank));
  return *box;
}

void ScriptRun::check_covers_extent(const Parameter& parameter, const Shape& box) const try {
  plan::Case one_step = planned_;
  one_step.steps = {};
  Tensors parts;
  for (const Tensor& output : outputs)
    parts.push_back(output ? output.part(step_, planned_.steps.count()) : output);
  const Shape extent = verdict::extents_of(test_, one_step, parameter, parts)[0];
  if (const auto gap = verdict::gap_in(box, extent, parameter.name))
    throw Failure(FindingKind::mismatch, *gap);
} catch (const verdict::BadExtent&) {
  return;
}

}  // namespace sil::reference
