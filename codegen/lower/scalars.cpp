#include "codegen/lower/scalars.h"

#include <algorithm>

namespace sil::codegen::lower {
using namespace ir;
using std::string;

namespace {

constexpr double kLargestProduct = 0x1p62;
// Beyond this the index may have overflowed.
constexpr double kLargestTwin = 0x1p110;

Expr as_float(Builder& b, const Expr& value, Class of) {
  return convert(b, value, {of, value->type.is_complex});
}

Expr saturated(const Expr& value, Class of) {
  const ClassFacts& facts = facts_of(of);
  if (const auto number = number_of(value)) {
    return constant(
        std::isnan(*number) ? 0 : std::clamp(std::round(*number), facts.lowest, facts.highest),
        {of});
  }
  const bool has_room = value->type == kIndex && is(at_most(index(facts.lowest), value), 1) &&
                        is(at_most(value, index(facts.highest)), 1);
  if (has_room) return cast(value, {of});
  return call(string("saturate<") + facts.in_c + ">", {of}, {value});
}

Expr whole_result(const string& name, const Expr& one, const Expr& other) {
  if (!one || !other || name == "rdivide") return nullptr;
  return name == "plus"    ? add(one, other)
         : name == "minus" ? subtract(one, other)
                           : multiply(one, other);
}

Expr arithmetic(Builder& b, const string& name, const Exprs& x) {
  const Type type = arithmetic_type(b, x[0]->type, x[1]->type);
  if (is_integer(type.of)) {
    const Expr exact = whole_result(name, exact_whole_of(x[0]), exact_whole_of(x[1]));
    if (exact && exact->most < kLargestProduct) return saturated(exact, type.of);
    return saturated(arithmetic(b, name, {cast(x[0], kDouble), cast(x[1], kDouble)}), type.of);
  }
  const Expr one = as_float(b, x[0], type.of);
  const Expr other = as_float(b, x[1], type.of);
  if (number_of(one) && number_of(other)) {
    const double p = one->number;
    const double q = other->number;
    return constant(name == "plus"    ? p + q
                    : name == "minus" ? p - q
                    : name == "times" ? p * q
                                      : p / q,
                    type);
  }
  // The runtime's `times` is never fused with an addition.
  const Expr result = call(name == "plus"    ? "+"
                           : name == "minus" ? "-"
                           : name == "times" ? name
                                             : "/",
                           type, {one, other});
  const Expr whole = type == kDouble ? whole_result(name, whole_of(one), whole_of(other)) : nullptr;
  return whole && whole->most < kLargestTwin ? with_whole(result, whole) : result;
}

Expr power(Builder& b, const string& /*name*/, const Exprs& x) {
  const Type type = arithmetic_type(b, x[0]->type, x[1]->type);
  if (is(x[1], 2) && x[0]->type == type) {
    const Expr base = b.let("base", x[0]);
    return arithmetic(b, "times", {base, base});
  }
  const Class of = float_type(type).of;
  const Expr base = b.let("base", as_float(b, x[0], of));
  const Expr exponent = b.let("exponent", as_float(b, x[1], of));
  if (is_integer(x[0]->type.of) && is_integer(x[1]->type.of)) {
    b.soft_check(at_most(index(0), whole_of(x[1])), "an integer is raised to a negative integer");
  }
  const bool is_real = whole_of(exponent) || number_of(base).value_or(-1) >= 0;
  if (!type.is_complex && !is_real) {
    b.soft_check(call("has_real_power", kLogical, {base, exponent}),
                 "a negative number is raised to a fraction; use complex() if that is meant");
  }
  const Type computed{of, type.is_complex};
  return convert(
      b,
      is_real && number_of(base) && number_of(exponent)
          ? constant(std::pow(base->number, exponent->number), computed)
          : call("power", computed, {type.is_complex ? cast(base, computed) : base, exponent}),
      type);
}

Expr comparison(Builder& b, const string& name, const Exprs& x) {
  if (name == "gt" || name == "ge") return comparison(b, name == "gt" ? "lt" : "le", {x[1], x[0]});
  if (name == "ne") return negation(comparison(b, "eq", x));
  Type type = float_type(x[0]->type, x[1]->type);
  if (name != "eq") require_ordered(b, type);
  const Expr left = exact_whole_of(x[0]);
  const Expr right = exact_whole_of(x[1]);
  if (is_integer(x[0]->type.of) || is_integer(x[1]->type.of)) type.of = Class::float64;
  if (left && right && type == kDouble)
    return name == "eq"   ? equal(left, right)
           : name == "lt" ? less(left, right)
                          : at_most(left, right);
  const Expr one = convert(b, x[0], type);
  const Expr other = convert(b, x[1], type);
  if (number_of(one) && number_of(other)) {
    return truth((name != "lt" && one->number == other->number) ||
                 (name != "eq" && one->number < other->number));
  }
  return call(name == "eq" ? "==" : name == "lt" ? "<" : "<=", kLogical, {one, other});
}

Expr logic(Builder& b, const string& name, const Exprs& x) {
  const Expr one = convert(b, x[0], kLogical);
  if (name == "not") return negation(one);
  return (name == "and" ? both : either)(one, convert(b, x[1], kLogical));
}

// min, max, mod and rem, whose operands take the class of the result first.
Expr in_common_class(Builder& b, const string& name, const Exprs& x) {
  const bool orders = name == "min" || name == "max";
  if (orders && x[0]->type == kLogical && x[1]->type == kLogical)
    return (name == "min" ? both : either)(x[0], x[1]);
  const Type type = arithmetic_type(b, x[0]->type, x[1]->type);
  if (orders) require_ordered(b, type);
  require_real(b, type, name);
  const Expr one = convert(b, x[0], type);
  const Expr other = convert(b, x[1], type);
  const Expr left = exact_whole_of(one);
  const Expr right = exact_whole_of(other);
  Expr whole;
  // For doubles, rem(x, 0) is NaN.
  if (left && right &&
      (name != "rem" || is_integer(type.of) || number_of(right).value_or(0) != 0)) {
    whole = orders ? (name == "min" ? minimum : maximum)(left, right)
                   : call(name, kIndex, {left, right});
  }
  if (is_integer(type.of)) return cast(whole, type);
  return with_whole(call(name, type, {one, other}), type == kDouble ? whole : nullptr);
}

Expr of_two_reals(Builder& b, const string& name, const Exprs& x) {
  Exprs parts = x;
  for (Expr& part : parts) {
    if (name == "hypot" && part->type.is_complex) part = apply(b, "abs", {part});
    require_real(b, part->type, name);
    if (name == "complex" && is_integer(part->type.of))
      b.refuse_construct("complex integers", "Convert the parts to single or double first.");
  }
  const Type type = float_type(parts[0]->type, parts[1]->type);
  return call(name, {type.of, name == "complex"},
              {convert(b, parts[0], type), convert(b, parts[1], type)});
}

Expr bits_of(Builder& b, const Expr& value, Type type, const string& name) {
  if (!is_float(type.of)) return whole_of(convert(b, value, type));
  const Expr number = b.let("bits", cast(value, kDouble));
  b.soft_check(call("is_bits", kLogical, {number}),
               name + " needs whole numbers that are not negative");
  return call("to_index", kIndex, {number});
}

Expr bitwise(Builder& b, const string& name, const Exprs& x) {
  require_real(b, float_type(x[0]->type, x[1]->type), name);
  if (name == "bitshift") {
    const Type type = x[0]->type == kLogical ? kDouble : x[0]->type;
    return call(string("bitshift<") + facts_of(type.of).in_c + ">", type,
                {bits_of(b, x[0], type, name), whole_in(b, x[1], "a shift")});
  }
  if (x[0]->type == kLogical && x[1]->type == kLogical)
    return (name == "bitand" ? both : either)(x[0], x[1]);
  const Type type = arithmetic_type(b, x[0]->type, x[1]->type);
  return cast(call(name == "bitand" ? "&" : "|", kIndex,
                   {bits_of(b, x[0], type, name), bits_of(b, x[1], type, name)}),
              type);
}

Expr promoted(const Expr& value) { return value->type == kLogical ? cast(value, kDouble) : value; }

// uminus, abs and sign.
Expr by_sign(Builder& /*b*/, const string& name, const Exprs& x) {
  const Expr value = promoted(x[0]);
  const Type type = value->type;
  Expr whole = type.of == Class::single ? nullptr : exact_whole_of(value);
  if (whole) whole = name == "uminus" ? subtract(index(0), whole) : call(name, kIndex, {whole});
  if (is_integer(type.of)) return saturated(whole, type.of);
  if (number_of(value) && name != "sign")
    return constant(name == "abs" ? std::abs(value->number) : -value->number, type);
  return with_whole(
      call(name == "uminus" ? "neg" : name, name == "abs" ? type.real() : type, {value}), whole);
}

Expr rounding(Builder& /*b*/, const string& name, const Exprs& x) {
  Expr value = promoted(x[0]);
  if (whole_of(value)) return value;
  if (const auto number = number_of(value)) {
    return constant(name == "floor"   ? std::floor(*number)
                    : name == "ceil"  ? std::ceil(*number)
                    : name == "round" ? std::round(*number)
                                      : std::trunc(*number),
                    value->type);
  }
  Expr result = call(name, value->type, {value});
  const Expr ratio = resolved(value);
  if (value->type != kDouble || !ratio->is_call("/") || (name != "floor" && name != "ceil"))
    return result;
  const Expr dividend = exact_whole_of(ratio->operands[0]);
  const Expr divisor = whole_of(ratio->operands[1]);
  if (!dividend || !divisor || number_of(divisor).value_or(0) < 1) return result;
  const Expr extra = index(name == "ceil" ? divisor->number - 1 : 0);
  return with_whole(result, floor_divide(add(dividend, extra), divisor->number));
}

// uplus, real, imag and conj.
Expr part(Builder& /*b*/, const string& name, const Exprs& x) {
  Expr value = promoted(x[0]);
  if (!value->type.is_complex || name == "uplus")
    return name == "imag" ? constant(0, value->type) : value;
  return call(name, name == "conj" ? value->type : value->type.real(), {value});
}

Expr transcendental(Builder& b, const string& name, const Exprs& x) {
  const Type type = float_type(x[0]->type);
  Expr value = convert(b, x[0], type);
  if (!type.is_complex && (name == "sqrt" || name.starts_with("log"))) {
    value = b.let("argument", value);
    b.soft_check(negation(comparison(b, "lt", {value, constant(0, type)})),
                 name + " of a negative number; use complex() if that is meant");
  }
  return call(name, name == "angle" ? type.real() : type, {value});
}

Expr category(Builder& /*b*/, const string& name, const Exprs& x) {
  if (!is_float(x[0]->type.of)) return truth(false);
  return call(name == "isnan" ? "is_nan" : "is_inf", kLogical, x);
}

std::map<string, ScalarFunction> all_functions() {
  std::map<string, ScalarFunction> all;
  const auto add = [&](std::initializer_list<const char*> names, ScalarFunction function) {
    for (const char* name : names) all[name] = function;
  };
  add({"plus", "minus", "times"}, {2, 1, arithmetic});
  add({"rdivide"}, {2, 3, arithmetic});
  add({"ldivide"}, {2, 3, [](Builder& b, const string& /*name*/, const Exprs& x) {
                      return arithmetic(b, "rdivide", {x[1], x[0]});
                    }});
  add({"power"}, {2, 13, power});
  add({"eq", "ne", "lt", "le", "gt", "ge"}, {2, 1, comparison});
  add({"and", "or"}, {2, 1, logic});
  add({"not"}, {1, 1, logic});
  add({"min", "max"}, {2, 1, in_common_class});
  add({"mod", "rem"}, {2, 6, in_common_class});
  add({"atan2", "hypot"}, {2, 13, of_two_reals});
  add({"complex"}, {2, 0, of_two_reals});
  add({"bitand", "bitor", "bitshift"}, {2, 1, bitwise});
  add({"uminus", "abs", "sign"}, {1, 1, by_sign});
  add({"floor", "ceil", "round", "fix"}, {1, 1, rounding});
  add({"uplus", "real", "imag", "conj"}, {1, 0, part});
  add({"sqrt"}, {1, 4, transcendental});
  add({"exp", "log", "log2", "log10", "sin", "cos", "tan", "atan", "angle"},
      {1, 10, transcendental});
  add({"isnan", "isinf"}, {1, 1, category});
  return all;
}

}  // namespace

Expr convert(Builder& b, const Expr& value, Type type) {
  const Type from = value->type;
  if (from == type) return value;
  if (type == kLogical) {
    if (const Expr whole = exact_whole_of(value)) return negation(equal(whole, index(0)));
    const Expr number = b.let("value", value);
    b.soft_check(negation(call("is_nan", kLogical, {number})), "NaN is neither true nor false");
    return call("!=", kLogical, {number, constant(0, from)});
  }
  if (from.is_complex && !type.is_complex) {
    b.refuse("a complex number can't become " + matlab_name(type), "Take its real() or abs().");
  }
  if (is_float(type.of)) return cast(value, type);
  if (type.is_complex) b.refuse_construct("complex integers", "Use single or double.");
  const ClassFacts& source = facts_of(from.of);
  const ClassFacts& room = facts_of(type.of);
  if (source.lowest >= room.lowest && source.highest <= room.highest) return cast(value, type);
  const Expr whole = exact_whole_of(value);
  return saturated(whole ? whole : value, type.of);
}

Type arithmetic_type(const Builder& b, Type one, Type other) {
  if (!is_integer(one.of) && !is_integer(other.of)) return float_type(one, other);
  if (one.is_complex || other.is_complex)
    b.refuse_construct("complex integers", "Convert the integer to single or double first.");
  if (is_integer(one.of) && is_integer(other.of) && one != other) {
    b.refuse_construct("arithmetic between " + matlab_name(one) + " and " + matlab_name(other),
                       "Convert one of them to the other's class.");
  }
  return is_integer(one.of) ? one : other;
}

Expr whole_in(Builder& b, const Expr& value, const string& what) {
  require_real(b, value->type, what);
  if (Expr whole = whole_of(value)) return whole;
  const Expr number = b.let("value", cast(value, kDouble));
  b.check(call("is_whole", kLogical, {number}), what + " must be a whole number");
  return b.let("whole", call("to_index", kIndex, {number}));
}

void require_real(const Builder& b, Type type, const string& what) {
  if (type.is_complex) b.refuse(what + " can't take a complex number", "Take its real() or abs().");
}

void require_ordered(const Builder& b, Type type) {
  if (type.is_complex)
    b.refuse_construct("ordering of complex numbers", "Compare their abs() or real().");
}

const ScalarFunction* scalar_function(const string& name) {
  static const std::map<string, ScalarFunction> kAll = all_functions();
  const auto found = kAll.find(name);
  return found == kAll.end() ? nullptr : &found->second;
}

Expr apply(Builder& b, const string& name, const Exprs& arguments) {
  return scalar_function(name)->apply(b, name, arguments);
}

}  // namespace sil::codegen::lower
