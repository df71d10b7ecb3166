#include "codegen/lower/indexing.h"

#include <algorithm>

#include "codegen/lower/arrays.h"
#include "codegen/lower/scalars.h"

namespace sil::codegen::lower {
using namespace ir;

namespace {

// So that a variable holds all of what index arrays pick, and every index is checked.
constexpr unsigned kCostOfGathering = 1000;

struct Subscript {
  Expr count;
  // The place that it names at its own offset. Both count from 0.
  std::function<Expr(const Expr&)> place;
  // Only the places where this is true are meant.
  Value mask;
  bool may_repeat = false;
};

// The subscripts of one variable.
class Selection {
 public:
  Selection(Builder& b, const std::string& name, const Shape& shape, const Values& given,
            bool is_written)
      : b_(&b), name_(name), shape_(shape), is_written_(is_written) {
    for (std::size_t i = 0; i < given.size(); ++i) {
      const Subscript next = subscript(given[i], extent_of(shape, i, given.size()));
      if (i < counts.size()) {
        subscripts.push_back(next);
        counts[i] = next.count;
      } else if (!is(next.count, 1) || next.mask) {
        b.refuse_construct("more than three dimensions", "Fold two of them into one.");
      }
    }
  }

  [[nodiscard]] Position position(const Position& at) const {
    if (subscripts.size() == 1) return {subscripts[0].place(at.offset_in(counts))};
    Shape place = at.subscripts_in(*b_, counts);
    for (std::size_t d = 0; d < subscripts.size(); ++d) place[d] = subscripts[d].place(place[d]);
    if (subscripts.size() == 3 || is(shape_[2], 1)) return {.subscripts = place};
    return {add(place[0], multiply(place[1], shape_[0]))};
  }

  [[nodiscard]] bool any(bool (*test)(const Subscript&)) const {
    return std::any_of(subscripts.begin(), subscripts.end(), test);
  }

  std::vector<Subscript> subscripts;
  Shape counts = scalar_shape();

 private:
  [[nodiscard]] std::string error() const {
    return "an index of " + name_ + " is out of range or not whole" +
           (is_written_ ? "; an array can't grow" : "");
  }

  static Expr is_within(const Expr& place, const Expr& extent) {
    const Expr starts = at_most(index(0), place);
    const Expr ends = less(place, extent);
    return number_of(starts) || number_of(ends) ? both(starts, ends)
                                                : call("within", kLogical, {place, extent});
  }

  static Expr checked(Builder& b, const Expr& number, const Expr& extent,
                      const std::string& error) {
    if (const Expr whole = whole_of(number)) {
      Expr place = b.let("at", subtract(whole, index(1)));
      b.check(is_within(place, extent), error);
      return place;
    }
    const Expr real = b.let("index", cast(number, kDouble));
    b.check(call("is_index", kLogical, {real, extent}), error);
    return b.let("at", subtract(call("to_index", kIndex, {real}), index(1)));
  }

  void refuse_growth(const Expr& place, const Expr& extent) const {
    if (is_written_ && is(less(place, extent), 0)) {
      b_->refuse_construct("growing the array " + name_,
                           "Make it at its full size first, with zeros().");
    }
  }

  // Its two ends stand for all of it.
  [[nodiscard]] Subscript of_range(const Array& range, const Expr& extent) const {
    const Expr count = range.count();
    const auto whole = [&](const Expr& number, double unless_at_most) {
      if (Expr known = whole_of(number)) return known;
      b_->check(either(at_most(count, index(unless_at_most)), call("is_whole", kLogical, {number})),
                error());
      return b_->let("whole", call("to_index", kIndex, {number}));
    };
    const Expr first = b_->let("first", subtract(whole(range.first, 0), index(1)));
    const Expr step = whole(range.step, 1);
    // Proved with a counter where that can be done, since it knows that there are elements.
    const Expr any = add(first, multiply(refer(b_->counter("", count)), step));
    refuse_growth(any, extent);
    if (!is(is_within(any, extent), 1)) {
      const Expr last = add(first, multiply(subtract(count, index(1)), step));
      b_->check(either(equal(count, index(0)),
                       both(at_most(count, index(kMostElements)),
                            both(is_within(first, extent), is_within(last, extent)))),
                error());
    }
    return {count, [=](const Expr& at) { return add(first, multiply(at, step)); }};
  }

  [[nodiscard]] Subscript subscript(const Value& given, const Expr& extent) const {
    if (given->kind == Array::Kind::colon) return {extent, [](const Expr& at) { return at; }};
    require_real(*b_, plain(*b_, given)->type, "an index");
    if (given->type == kLogical) {
      const Expr fits = at_most(given->count(), extent);
      const auto place = [b = b_, fits, extent, error = error()](const Expr& at) {
        if (!is(fits, 1)) b->check(less(at, extent), error);
        return at;
      };
      return {given->count(), place, given};
    }
    if (given->first && given->type.of != Class::single) return of_range(*given, extent);
    if (given->is_scalar()) {
      Expr place = checked(*b_, given->scalar(), extent, error());
      refuse_growth(place, extent);
      return {index(1), [place](const Expr& /*at*/) { return place; }};
    }
    const auto place = [b = b_, given, extent, error = error()](const Expr& at) {
      return checked(*b, given->at(at), extent, error);
    };
    return {given->count(), place, nullptr, true};
  }

  Builder* b_;
  std::string name_;
  Shape shape_;
  bool is_written_;
};

bool has_mask(const Subscript& subscript) { return subscript.mask != nullptr; }
bool may_repeat(const Subscript& subscript) { return subscript.may_repeat; }

// A vector that is indexed by a vector keeps its direction. Anything else takes the index's shape.
Shape shape_by_one_index(Builder& b, const Shape& array, const Array& given) {
  const Expr one = index(1);
  const auto along = [&](const Shape& shape, std::size_t d) {
    return both(equal(shape[(d + 1) % 3], one), equal(shape[(d + 2) % 3], one));
  };
  Expr is_vector =
      either(along(given.shape, 0), either(along(given.shape, 1), along(given.shape, 2)));
  Shape shape = given.shape;
  for (std::size_t d = 0; d < shape.size(); ++d) {
    // A range picks at most one element of a scalar, so only an empty result could tell.
    const bool is_known = given.first && is(along(array, d), 1) && !is(array[d], 1);
    const Expr follows =
        is_known ? truth(true)
                 : both(is_vector, both(along(array, d), negation(equal(array[d], one))));
    for (std::size_t each = 0; each < shape.size(); ++each)
      shape[each] = b.let("size", select(follows, each == d ? given.count() : one, shape[each]));
    if (is_known) break;
  }
  return shape;
}

std::vector<Expr> without_ones(const Shape& shape) {
  Exprs sizes;
  std::copy_if(shape.begin(), shape.end(), std::back_inserter(sizes),
               [](const Expr& size) { return !is(size, 1); });
  return sizes;
}

// As it is spread over a part with these counts.
Value fitted(Builder& b, const Value& value, const Selection& part, const std::string& name) {
  const Shape& counts = part.counts;
  if (value->is_scalar()) return filled(b, counts, value->scalar());
  const Exprs given = without_ones(plain(b, value)->shape);
  const Exprs wanted = without_ones(counts);
  const Expr count = b.let("count", value->count());
  Expr fits = equal(count, count_of(counts));
  if (part.subscripts.size() > 1 &&
      !std::equal(given.begin(), given.end(), wanted.begin(), wanted.end(), ir::same)) {
    Exprs sizes(value->shape.begin(), value->shape.end());
    sizes.insert(sizes.end(), counts.begin(), counts.end());
    fits = call("fits", kLogical, sizes);
  }
  if (is(fits, 1)) return reshaped(b, value, counts);
  const Expr is_one = equal(count, index(1));
  b.check(either(fits, is_one), "the right side does not have the size of that part of " + name);
  const auto element = [=](const Position& at) {
    return value->at(select(is_one, index(0), at.offset_in(counts)));
  };
  return delayed(b, {.type = value->type, .shape = counts, .element = element}, {value});
}

Value masked_in_memory(Builder& b, const Value& value) {
  const Symbol storage = b.allocate("right", value->type, value->count());
  for_each_position(b, value->shape, true, [&](const Position& at) {
    b.branch(value->mask->at(at.offset),
             [&] { b.store(element(storage, {at.offset}), value->element(at)); });
  });
  return stored(b, storage, value->shape);
}

}  // namespace

Expr extent_of(const Shape& shape, std::size_t which, std::size_t subscripts) {
  Expr extent = index(1);
  for (std::size_t d = which; d < shape.size() && (d == which || which + 1 == subscripts); ++d)
    extent = multiply(extent, shape[d]);
  return extent;
}

Value read_part(Builder& b, const std::string& name, const Value& array, const Values& subscripts) {
  if (subscripts.empty()) return array;
  const Shape& shape = plain(b, array)->shape;
  const bool has_one = subscripts.size() == 1;
  if (has_one && subscripts[0]->kind == Array::Kind::colon)
    return reshaped(b, array, shape_of(array->count(), index(1)));
  const Selection part(b, name, shape, subscripts, false);
  const bool gathers = part.any(may_repeat);
  Array picked{.type = array->type,
               .shape = gathers ? checked_shape(b, part.counts) : part.counts,
               .cost = gathers ? kCostOfGathering : 0,
               .is_linear = has_one,
               .is_aligned = part.any(has_mask)};
  if (part.any(has_mask)) {
    if (!has_one) {
      b.refuse_construct("selecting rows or columns by a mask",
                         "Keep the size: multiply by the mask, or loop and test it.");
    }
    picked.mask = subscripts[0];
  } else if (has_one) {
    picked.shape = shape_by_one_index(b, shape, *subscripts[0]);
  }
  picked.element = [array, part, has_one, own = picked.shape](const Position& at) {
    return array->element(part.position(has_one ? Position{at.offset_in(own)} : at));
  };
  Values sources = subscripts;
  sources.push_back(array);
  return delayed(b, std::move(picked), sources);
}

void write_part(Builder& b, const std::string& name, const Symbol& storage, const Shape& shape,
                Values subscripts, Value value) {
  if (subscripts.empty()) b.refuse("the assignment to " + name + "() has no subscript");
  const bool has_one = subscripts.size() == 1;
  const bool is_masked = std::any_of(subscripts.begin(), subscripts.end(), [](const Value& each) {
    return each->kind == Array::Kind::numbers && each->type == kLogical;
  });
  if (is_masked && !value->is_scalar() && !(has_one && value->mask == subscripts[0])) {
    b.refuse_construct("assigning by a mask, other than A(m) = s and A(m) = f(B(m))",
                       "Select the right side with the same mask.");
  }
  // The right side and the subscripts are read before anything is written.
  const auto is_at_risk = [&](const Value& each) {
    return each->reads.contains(storage) && !(is_masked && has_one && each->is_aligned);
  };
  const auto apart = [&](const Value& each, const std::string& role) {
    return stored(b, copy_of(b, each, each->type, role), each->shape);
  };
  if (is_at_risk(value)) value = is_masked ? masked_in_memory(b, value) : apart(value, "right");
  for (Value& subscript : subscripts) {
    if (is_at_risk(subscript)) subscript = apart(subscript, "places");
  }

  const Selection part(b, name, shape, subscripts, true);
  if (part.any(may_repeat)) checked_shape(b, part.counts);
  // Of two writes to one place the later wins, unless they are alike.
  const bool is_ordered = part.any(may_repeat) && !value->is_scalar();
  if (!is_masked || value->is_scalar()) value = fitted(b, value, part, name);
  const auto write = [&](const Position& at) {
    const Shape iteration = at.subscripts_in(b, part.counts);
    Expr is_chosen = truth(true);
    for (std::size_t d = 0; d < part.subscripts.size(); ++d) {
      if (const Value& mask = part.subscripts[d].mask)
        is_chosen = both(is_chosen, mask->at(iteration[d]));
    }
    b.branch(is_chosen, [&] {
      const Expr place = element_at(storage, shape, part.position(at));
      b.store(place, convert(b, value->element(at), storage->type));
    });
  };
  for_each_position(b, part.counts, has_one, write,
                    is_ordered ? Statement::Order::sequential : Statement::Order::any);
}

}  // namespace sil::codegen::lower
