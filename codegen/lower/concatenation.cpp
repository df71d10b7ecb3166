#include <algorithm>

#include "codegen/lower/arrays.h"
#include "codegen/lower/operators.h"
#include "codegen/lower/scalars.h"

namespace sil::codegen::lower {
using namespace ir;

namespace {

// Up to this many scalars are chosen among, with no memory. Sizes and orders are such lists.
constexpr std::size_t kLongestList = 4;

Type joined_type(const Builder& b, const Values& parts) {
  Type type = kLogical;
  for (const Value& part : parts) {
    const Type next = plain(b, part)->type;
    if (type == kLogical && next == kLogical) continue;
    // Of two integer classes the first wins.
    type = arithmetic_type(b, type, is_integer(type.of) && is_integer(next.of) ? type : next);
  }
  return type;
}

// 0 by 0, 1 by 0 and 0 by 1 are left out where they don't fit.
Expr is_void(const Shape& shape) {
  return both(at_most(add(shape[0], shape[1]), index(1)), equal(shape[2], index(1)));
}

// Adds `next` to `whole`, and returns where it starts.
Expr extend(Builder& b, Shape& whole, const Shape& next, std::size_t dimension) {
  Expr fits = truth(true);
  for (std::size_t d = 0; d < whole.size(); ++d) {
    if (d != dimension) fits = both(fits, equal(whole[d], next[d]));
  }
  fits = b.let("fits", fits);
  const Expr keeps = b.let("keeps", either(either(fits, is_void(next)), negation(is_void(whole))));
  b.check(either(fits, either(is_void(next), is_void(whole))),
          "the sizes of what is concatenated don't agree");
  Expr start = b.let("start", select(keeps, whole[dimension], index(0)));
  const Expr added = select(either(fits, negation(is_void(next))), next[dimension], index(0));
  for (std::size_t d = 0; d < whole.size(); ++d)
    whole[d] = b.let("size", d == dimension ? add(start, added) : select(keeps, whole[d], next[d]));
  return start;
}

// `elements` are scalars, column by column.
Value listed(Builder& b, const Values& elements, const Shape& shape) {
  const Type type = joined_type(b, elements);
  Exprs numbers;
  for (const Value& each : elements)
    numbers.push_back(b.let("value", convert(b, each->scalar(), type)));
  if (numbers.size() > kLongestList) {
    const Symbol storage = b.allocate("list", type, count_of(shape));
    for (std::size_t i = 0; i < numbers.size(); ++i)
      b.store(element(storage, {index(i)}), numbers[i]);
    return stored(b, storage, shape);
  }
  const auto element = [&b, numbers, shape](const Position& at) {
    const Expr offset = b.let("at", at.offset_in(shape));
    Expr chosen = numbers.back();
    for (std::size_t i = numbers.size() - 1; i-- > 0;)
      chosen = select(equal(offset, index(i)), numbers[i], chosen);
    return chosen;
  };
  return delayed(b, {.type = type, .shape = shape, .element = element, .cost = 1}, {});
}

bool are_scalars(const Builder& b, const Values& values) {
  return std::all_of(values.begin(), values.end(),
                     [&](const Value& value) { return plain(b, value)->is_scalar(); });
}

}  // namespace

Value concatenated(Builder& b, const Values& parts, std::size_t dimension) {
  if (parts.empty()) return filled(b, shape_of(index(0), index(0)), constant(0, kDouble));
  if (parts.size() == 1) return numeric(b, parts[0]);
  Shape shape = parts[0]->shape;
  if (are_scalars(b, parts)) {
    shape[dimension] = index(parts.size());
    return listed(b, parts, shape);
  }
  const Type type = joined_type(b, parts);
  Exprs starts = {index(0)};
  for (std::size_t i = 1; i < parts.size(); ++i)
    starts.push_back(extend(b, shape, parts[i]->shape, dimension));
  shape = checked_shape(b, shape);
  const Symbol storage = b.allocate("joined", type, count_of(shape));
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Array& part = *parts[i];
    for_each_position(b, part.shape, false, [&](const Position& from) {
      Position to = from;
      to.subscripts[dimension] = add(from.subscripts[dimension], starts[i]);
      b.store(element_at(storage, shape, to), convert(b, part.element(from), type));
    });
  }
  return stored(b, storage, shape);
}

Value matrix(Builder& b, const std::vector<Values>& rows) {
  Values all;
  for (const Values& row : rows) all.insert(all.end(), row.begin(), row.end());
  if (all.size() <= 1) return concatenated(b, all, 0);
  // Each element is converted once, to the class of the whole.
  const Type type = joined_type(b, all);
  const auto is_full = [&](const Values& row) { return row.size() == rows[0].size(); };
  Values parts;
  if (are_scalars(b, all) && std::all_of(rows.begin(), rows.end(), is_full)) {
    for (std::size_t column = 0; column < rows[0].size(); ++column) {
      for (const Values& row : rows) parts.push_back(converted(b, row[column], type));
    }
    return listed(b, parts, shape_of(index(rows.size()), index(rows[0].size())));
  }
  for (Values row : rows) {
    for (Value& part : row) part = converted(b, part, type);
    parts.push_back(concatenated(b, row, 1));
  }
  return concatenated(b, parts, 0);
}

}  // namespace sil::codegen::lower
