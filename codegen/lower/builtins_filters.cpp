// conv2, filter and the Fourier transforms.
#include "codegen/lower/arrays.h"
#include "codegen/lower/axis.h"
#include "codegen/lower/builtins.h"
#include "codegen/lower/operators.h"
#include "codegen/lower/routines.h"
#include "codegen/lower/scalars.h"

namespace sil::codegen::lower {
using namespace ir;

namespace {
using Order = Statement::Order;

// Its elements are read many times.
Value ready(Builder& b, const Value& value, Type of_result, const std::string& name) {
  const Value typed = converted(b, value, {of_result.of, value->type.is_complex});
  return typed->cost <= 1 && typed->is_linear ? typed : in_memory(b, typed, name);
}

// Calls `body` for `first`, `first` + 1 and so on, up to before `end`.
void for_each_from(Builder& b, const Expr& first, const Expr& end,
                   const std::function<void(const Expr&)>& body) {
  const Expr start = b.let("first", first);
  b.loop("tap", b.let("taps", maximum(subtract(end, start), index(0))), Order::sequential,
         [&](const Expr& iteration) { body(add(start, iteration)); });
}

void add_product(Builder& b, const Symbol& sum, const Expr& one, const Expr& other) {
  b.assign(sum, call("+", sum->type, {refer(sum), call("*", sum->type, {one, other})}));
}

Value convolved(Builder& b, Value image, Value kernel, const std::string& part) {
  const Type type = float_type(image->type, kernel->type);
  b.check(both(equal(image->shape[2], index(1)), equal(kernel->shape[2], index(1))),
          "conv2 takes only matrices");
  b.check(less(index(0), kernel->count()), "the kernel of conv2 is empty");
  if (part == "full") b.check(less(index(0), image->count()), "the image of conv2 is empty");
  image = ready(b, image, type, "image");
  kernel = ready(b, kernel, type, "kernel");
  Shape shape = scalar_shape();
  Shape skipped;
  for (std::size_t d = 0; d < 2; ++d) {
    const Expr reach = subtract(kernel->shape[d], index(1));
    const Expr& size = image->shape[d];
    shape[d] = part == "same"   ? size
               : part == "full" ? add(size, reach)
                                : maximum(subtract(size, reach), index(0));
    skipped[d] = b.let("skipped", part == "same"   ? floor_divide(kernel->shape[d], 2)
                                  : part == "full" ? index(0)
                                                   : reach);
  }
  shape = checked_shape(b, shape);
  const Symbol result = b.allocate("convolved", type, count_of(shape));
  for_each_position(b, shape, false, [&](const Position& at) {
    const Symbol sum = b.variable("sum", constant(0, type));
    // A kernel of known size gets loops of known length, which are unrolled.
    const auto for_each_tap = [&](std::size_t d, const auto& body) {
      const Expr centre = b.let("centre", add(at.subscripts[d], skipped[d]));
      const Expr& size = image->shape[d];
      const Expr& taps = kernel->shape[d];
      if (part != "valid" && !number_of(taps)) {
        return for_each_from(b, maximum(subtract(add(centre, index(1)), size), index(0)),
                             minimum(add(centre, index(1)), taps),
                             [&](const Expr& tap) { body(tap, subtract(centre, tap)); });
      }
      for_each_from(b, index(0), taps, [&](const Expr& tap) {
        const Expr place = subtract(centre, tap);
        b.branch(part == "valid" ? truth(true) : call("within", kLogical, {place, size}),
                 [&] { body(tap, place); });
      });
    };
    for_each_tap(1, [&](const Expr& tap_column, const Expr& column) {
      for_each_tap(0, [&](const Expr& tap_row, const Expr& row) {
        add_product(b, sum, image->element({.subscripts = {row, column, index(0)}}),
                    kernel->element({.subscripts = {tap_row, tap_column, index(0)}}));
      });
    });
    b.store(element_at(result, shape, at), refer(sum));
  });
  return stored(b, result, shape);
}

Values conv2(const Call& call) {
  call.expect(2, 4);
  Builder& b = call.b;
  const bool names_part = call.is_text(call.arguments.size() - 1);
  const std::string part = names_part ? call.arguments.back()->text : "full";
  if (part != "full" && part != "same" && part != "valid")
    b.refuse("the shape for conv2 is '" + part + "'", "Write 'full', 'same' or 'valid'.");
  const std::size_t arrays = call.arguments.size() - (names_part ? 1 : 0);
  if (arrays == 2) return {convolved(b, call.array(0), call.array(1), part)};
  if (arrays != 3) b.refuse("conv2 takes two matrices, or two vectors and a matrix");
  const Value down = reshaped(b, call.array(0), shape_of(call.array(0)->count(), index(1)));
  const Value across = reshaped(b, call.array(1), shape_of(index(1), call.array(1)->count()));
  return {convolved(b, convolved(b, call.array(2), down, part), across, part)};
}

void for_each_line(Builder& b, const Axis& axis,
                   const std::function<void(const Expr&, const Expr&)>& body) {
  b.loop("after", axis.after, Order::any, [&](const Expr& later) {
    b.loop("before", axis.before, Order::any, [&](const Expr& earlier) { body(earlier, later); });
  });
}

class Filter {
 public:
  explicit Filter(const Call& call)
      : b_(call.b), signal_(call.array(2)), axis_(b_, signal_->shape, call.dimension(4)) {
    type_ = float_type(float_type(call.array(0)->type, call.array(1)->type), signal_->type);
    if (!call.omits(3)) type_ = float_type(type_, call.array(3)->type);
    b_.check(less(index(0), minimum(call.array(0)->count(), call.array(1)->count())),
             "filter needs at least one coefficient on each side");
    const Value lead = converted(b_, scalar(b_, call.array(1)->scalar()),
                                 {type_.of, call.array(1)->type.is_complex});
    b_.soft_check(apply(b_, "ne", {lead->scalar(), constant(0, kDouble)}), "a(1) of filter is 0");
    const auto normalised = [&](const Value& given) {
      const Value typed = converted(b_, given, {type_.of, given->type.is_complex});
      return ready(b_, is(lead->scalar(), 1) ? typed : elementwise(b_, "rdivide", {typed, lead}),
                   type_, "coefficients");
    };
    forward_ = normalised(call.array(0));
    back_ = normalised(call.array(1));
    signal_ = ready(b_, signal_, type_, "signal");
    result_ = b_.allocate("filtered", type_, signal_->count());
  }

  [[nodiscard]] bool has_feedback() const { return !back_->is_scalar(); }
  [[nodiscard]] Value result() const { return stored(b_, result_, signal_->shape); }

  // Each sample on its own, oldest term first as the delay line has it.
  void convolve() const {
    b_.loop("after", axis_.after, Order::any, [&](const Expr& later) {
      for_each_position(b_, shape_of(axis_.before, axis_.length), false, [&](const Position& at) {
        const Expr& earlier = at.subscripts[0];
        const Expr& sample = at.subscripts[1];
        const Symbol sum = b_.variable("sum", constant(0, type_));
        const Expr oldest = maximum(subtract(add(sample, index(1)), forward_->count()), index(0));
        for_each_from(b_, oldest, add(sample, index(1)), [&](const Expr& past) {
          add_product(b_, sum, forward_->at(subtract(sample, past)),
                      signal_->element(axis_.position(earlier, past, later)));
        });
        b_.store(element(result_, {axis_.position(earlier, sample, later).offset}), refer(sum));
      });
    });
  }

  // The transposed direct form II. Returns the delay lines as they end.
  [[nodiscard]] Value recurse(const Value& initial) const {
    const Expr order =
        b_.let("order", subtract(maximum(forward_->count(), back_->count()), index(1)));
    const Shape shape = checked_shape(b_, shape_of(order, multiply(axis_.before, axis_.after)));
    if (initial) {
      b_.check(equal(initial->count(), count_of(shape)),
               "the initial state for filter needs a column for each line of the signal");
    }
    const Symbol state =
        copy_of(b_, initial ? reshaped(b_, initial, shape) : filled(b_, shape, constant(0, type_)),
                type_, "state");
    for_each_line(b_, axis_, [&](const Expr& earlier, const Expr& later) {
      const Expr start =
          b_.let("start", multiply(add(earlier, multiply(later, axis_.before)), order));
      const auto delay = [&](const Expr& k) { return element(state, {add(start, k)}); };
      b_.loop("sample", axis_.length, Order::sequential, [&](const Expr& sample) {
        const Position at = axis_.position(earlier, sample, later);
        step(order, delay, b_.let("x", signal_->element(at)), element(result_, {at.offset}));
      });
    });
    return stored(b_, state, shape);
  }

 private:
  void step(const Expr& order, const std::function<Expr(const Expr&)>& delay, const Expr& in,
            const Expr& place) const {
    const auto begin_with = [&](const Expr& k) {
      Symbol sum = b_.variable("sum", constant(0, type_));
      b_.branch(less(k, order), [&] { b_.assign(sum, delay(k)); });
      return sum;
    };
    const auto add_term = [&](const Symbol& sum, const char* sign, const Value& weights,
                              const Expr& k, const Expr& factor) {
      b_.branch(less(k, weights->count()), [&] {
        b_.assign(sum,
                  call(sign, type_,
                       {refer(sum), call("times", type_, {weights->at(k), cast(factor, type_)})}));
      });
    };
    const Symbol first = begin_with(index(0));
    add_term(first, "+", forward_, index(0), in);
    const Expr out = b_.let("y", refer(first));
    b_.store(place, out);
    b_.loop("tap", order, Order::sequential, [&](const Expr& tap) {
      const Expr next = add(tap, index(1));
      const Symbol sum = begin_with(next);
      add_term(sum, "-", back_, next, out);
      add_term(sum, "+", forward_, next, in);
      b_.store(delay(tap), refer(sum));
    });
  }

  Builder& b_;
  Value signal_;
  Axis axis_;
  Type type_;
  Value forward_;
  Value back_;
  Symbol result_;
};

Values filter(const Call& call) {
  call.expect(3, 5);
  const Filter made(call);
  if (!made.has_feedback() && call.omits(3) && call.results == 1) {
    made.convolve();
    return {made.result()};
  }
  const Value state = made.recurse(call.omits(3) ? nullptr : call.array(3));
  return {made.result(), state};
}

Values fft(const Call& call) {
  call.expect(1, 3);
  Builder& b = call.b;
  const Value value = call.array(0);
  const Type type{float_type(value->type).of, true};
  const Axis axis(b, value->shape, call.dimension(2));
  Expr length = axis.length;
  if (!call.omits(1)) {
    length = whole_in(b, scalar_in(b, call.arguments[1], "a transform's length"),
                      "a transform's length");
    b.check(at_most(index(0), length), "a transform's length is negative");
  }
  const Shape shape = call.omits(1) ? value->shape : checked_shape(b, axis.shape_with(length));
  // cuFFT gets each line in one piece.
  const Shape lines = {length, axis.before, axis.after};
  const Symbol spectrum = b.allocate("spectrum", type, count_of(lines));
  for_each_position(b, lines, false, [&](const Position& at) {
    const Shape& place = at.subscripts;
    const Expr to = element_at(spectrum, lines, at);
    b.branch(
        less(place[0], axis.length),
        [&] {
          b.store(to,
                  convert(b, value->element(axis.position(place[1], place[0], place[2])), type));
        },
        [&] { b.store(to, constant(0, type)); });
  });
  const bool is_inverse = call.name == "ifft";
  routine(b, "transform", Statement::Side::host,
          {pointer(Pointer::kWritten, spectrum, count_of(lines)), length,
           multiply(axis.before, axis.after), truth(is_inverse)});
  Value result = reshaped(b, permuted(b, stored(b, spectrum, lines), {1, 0, 2}), shape);
  if (is_inverse) result = elementwise(b, "rdivide", {result, whole_scalar(b, length)});
  return {result};
}

}  // namespace

void add_filters(Builtins& builtins) {
  builtins.insert({{"conv2", conv2}, {"filter", filter}, {"fft", fft}, {"ifft", fft}});
}

}  // namespace sil::codegen::lower
