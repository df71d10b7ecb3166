// Sizes, new arrays and casts.
#include <algorithm>
#include <limits>
#include <numbers>

#include "codegen/lower/arrays.h"
#include "codegen/lower/builtins.h"
#include "codegen/lower/indexing.h"
#include "codegen/lower/operators.h"
#include "codegen/lower/scalars.h"

namespace sil::codegen::lower {
using namespace ir;

namespace {

Expr size_along(const Shape& shape, const Expr& dimension) {
  Expr size = index(1);
  for (std::size_t d = shape.size(); d-- > 0;)
    size = select(equal(dimension, index(d)), shape[d], size);
  return size;
}

Expr dimensions_of(const Shape& shape) {
  return select(equal(shape[2], index(1)), index(2), index(3));
}

Values size(const Call& call) {
  call.expect(1, 2);
  Builder& b = call.b;
  const Shape shape = call.array(0)->shape;
  if (call.has(1)) {
    const Expr which = whole_in(b, scalar_in(b, call.arguments[1], "a dimension"), "a dimension");
    b.check(less(index(0), which), "dimensions count from 1");
    return {whole_scalar(b, size_along(shape, subtract(which, index(1))))};
  }
  Values sizes;
  for (std::size_t d = 0; call.results > 1 && d < call.results; ++d)
    sizes.push_back(whole_scalar(b, extent_of(shape, d, call.results)));
  if (!sizes.empty()) return sizes;
  const Shape row = shape_of(index(1), dimensions_of(shape));
  const auto element = [=](const Position& at) {
    return cast(size_along(shape, at.offset_in(row)), kDouble);
  };
  return {share({.type = kDouble, .shape = row, .element = element, .is_size_row = true})};
}

Values measure(const Call& call) {
  call.expect(1, 1);
  const Shape& shape = call.array(0)->shape;
  const Expr count = count_of(shape);
  if (call.name == "isempty") return {scalar(call.b, equal(count, index(0)))};
  if (call.name == "ndims") return {whole_scalar(call.b, dimensions_of(shape))};
  const bool is_vector =
      std::count_if(shape.begin(), shape.end(), [](const Expr& size) { return is(size, 1); }) >= 2;
  if (call.name == "numel" || is_vector) return {whole_scalar(call.b, count)};
  return {whole_scalar(call.b, select(equal(count, index(0)), index(0),
                                      maximum(maximum(shape[0], shape[1]), shape[2])))};
}

// A class's name or 'like' and an example, at the end. Also returns how many arguments precede it.
std::pair<std::optional<Type>, std::size_t> trailing_type(const Call& call) {
  const std::size_t count = call.arguments.size();
  if (count >= 2 && call.is_text(count - 2) && call.arguments[count - 2]->text == "like")
    return {call.array(count - 1)->type, count - 2};
  if (count == 0 || !call.is_text(count - 1)) return {std::nullopt, count};
  const std::string& name = call.arguments.back()->text;
  const std::optional<Class> named = class_named(name);
  if (!named) {
    call.b.refuse_construct("the class '" + name + "'",
                            "Use double, single, logical or integers of up to 32 bits.");
  }
  return {Type{*named}, count - 1};
}

double epsilon_of(Type type) {
  return type.of == Class::single ? std::numeric_limits<float>::epsilon()
                                  : std::numeric_limits<double>::epsilon();
}

Values create(const Call& call) {
  static const std::map<std::string, double> kNumbers = {
      {"zeros", 0}, {"ones", 1},       {"false", 0},
      {"true", 1},  {"inf", HUGE_VAL}, {"Inf", HUGE_VAL},
      {"nan", NAN}, {"NaN", NAN},      {"pi", std::numbers::pi}};
  Builder& b = call.b;
  const std::string& name = call.name;
  const auto [given, sizes] = trailing_type(call);
  const bool is_logical = name == "true" || name == "false";
  const Type type = given.value_or(is_logical ? kLogical : kDouble);
  const bool is_any = name == "zeros" || name == "ones" || name == "eye";
  if (!is_any && (is_logical ? type != kLogical : !is_float(type.of)))
    b.refuse(name + " can't be of class " + matlab_name(type));
  const Shape shape = call.shape(0, sizes);
  if (name != "eye")
    return {filled(b, shape, constant(name == "eps" ? epsilon_of(type) : kNumbers.at(name), type))};
  b.check(equal(shape[2], index(1)), "eye makes only matrices");
  const auto element = [&b, shape, type](const Position& at) {
    const Shape place = at.subscripts_in(b, shape);
    return select(equal(place[0], place[1]), constant(1, type), constant(0, type));
  };
  return {delayed(b, {.type = type, .shape = shape, .element = element, .is_linear = false}, {})};
}

Values eps(const Call& call) {
  if (call.arguments.size() != 1 || call.is_text(0)) return create(call);
  const Type type = call.array(0)->type;
  if (!is_float(type.of) || type.is_complex) call.b.refuse("eps needs a real single or double");
  return {map(call.b, call.arguments, 4,
              [type](const Exprs& x) { return ir::call("spacing", type, x); })};
}

Values cast_to(const Call& call) {
  std::optional<Type> type;
  if (call.name == "cast") {
    call.expect(2, 3);
    std::size_t others = 0;
    std::tie(type, others) = trailing_type(call);
    if (others != 1) call.b.refuse("cast needs a class's name, or 'like' and an example");
  } else {
    call.expect(1, 1);
    type = Type{*class_named(call.name)};
  }
  const Value value = numeric(call.b, call.arguments[0]);
  if (type->of == Class::logical) require_real(call.b, value->type, "logical");
  type->is_complex |= value->type.is_complex && type->of != Class::logical;
  return {converted(call.b, value, *type)};
}

Values complex(const Call& call) {
  call.expect(1, 2);
  if (call.has(1)) return {elementwise(call.b, "complex", call.arguments)};
  const Value value = numeric(call.b, call.arguments[0]);
  return {
      converted(call.b, value, {value->type == kLogical ? Class::float64 : value->type.of, true})};
}

}  // namespace

void add_creation(Builtins& builtins) {
  builtins.insert({{"size", size}, {"eps", eps}, {"cast", cast_to}, {"complex", complex}});
  for (const char* name : {"numel", "length", "ndims", "isempty"}) builtins[name] = measure;
  for (const char* name :
       {"zeros", "ones", "inf", "Inf", "nan", "NaN", "true", "false", "eye", "pi"})
    builtins[name] = create;
  for (int each = 0; each < static_cast<int>(Class::index); ++each)
    builtins[facts_of(static_cast<Class>(each)).in_matlab] = cast_to;
}

}  // namespace sil::codegen::lower
