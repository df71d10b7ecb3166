#include "codegen/lower/arrays.h"

#include <algorithm>

#include "codegen/lower/scalars.h"

namespace sil::codegen::lower {
using namespace ir;

namespace {

// Whether `size` came of expanding `other`, and so has been checked against it.
bool covers(const Expr& size, const Expr& other) {
  if (is(other, 1) || ir::same(size, other)) return true;
  const Expr made = resolved(size);
  return made->is_call("broadcast") &&
         (covers(made->operands[0], other) || covers(made->operands[1], other));
}

Expr expanded_size(Builder& b, const Expr& one, const Expr& other) {
  if (covers(one, other)) return one;
  if (covers(other, one)) return other;
  b.check(either(equal(one, other), either(equal(one, index(1)), equal(other, index(1)))),
          "the operands' sizes don't agree");
  if (number_of(one) || number_of(other)) return number_of(one) ? one : other;
  return b.let("size", call("broadcast", kIndex, {one, other}));
}

Shape expanded_shape(Builder& b, const Values& operands) {
  Shape shape = scalar_shape();
  for (const Value& operand : operands) {
    for (std::size_t d = 0; d < shape.size(); ++d)
      shape[d] = expanded_size(b, shape[d], operand->shape[d]);
  }
  const auto has_it = [&](const Value& operand) { return same(operand->shape, shape); };
  return std::any_of(operands.begin(), operands.end(), has_it) ? shape : checked_shape(b, shape);
}

Expr expanded_element(Builder& b, const Array& operand, const Shape& shape, const Position& at) {
  if (operand.is_scalar()) return operand.scalar();
  if (same(operand.shape, shape)) return operand.element(at);
  Shape place = at.subscripts_in(b, shape);
  for (std::size_t d = 0; d < shape.size(); ++d) {
    if (!ir::same(operand.shape[d], shape[d]))
      place[d] = select(equal(operand.shape[d], index(1)), index(0), place[d]);
  }
  return operand.element({.subscripts = place});
}

Value shared_mask(const Builder& b, const Values& operands) {
  const auto masked = std::find_if(operands.begin(), operands.end(),
                                   [](const Value& operand) { return operand->mask != nullptr; });
  if (masked == operands.end()) return nullptr;
  for (const Value& operand : operands) {
    if (!operand->is_scalar() && operand->mask != (*masked)->mask) plain(b, *masked);
  }
  return (*masked)->mask;
}

}  // namespace

Value scalar(Builder& b, const Expr& value) {
  Expr held = value->is_pure() ? value : b.let("value", value);
  return share({.type = held->type, .element = [held](const Position& /*any*/) { return held; }});
}

Value whole_scalar(Builder& b, const Expr& index) { return scalar(b, cast(index, kDouble)); }

Expr scalar_in(Builder& b, const Value& value, const std::string& what) {
  const Expr is_one = equal(plain(b, value)->count(), index(1));
  if (is(is_one, 0)) b.refuse(what + " must be a scalar");
  b.check(is_one, what + " must be a scalar");
  return scalar(b, value->scalar())->scalar();
}

Value delayed(Builder& b, Array array, const Values& sources) {
  if (array.is_scalar())
    return scalar(b, array.element({index(0), {index(0), index(0), index(0)}}));
  for (const Value& source : sources) {
    array.reads.insert(source->reads.begin(), source->reads.end());
    array.cost += source->cost;
    array.operations += source->operations;
    array.is_linear &= source->is_linear;
    array.is_aligned &= source->is_aligned;
  }
  return share(std::move(array));
}

Value filled(Builder& b, const Shape& shape, const Expr& value) {
  Expr held = b.let("value", value);
  return delayed(
      b, {.type = held->type, .shape = shape, .element = [held](const Position&) { return held; }},
      {});
}

Expr element_at(const Symbol& storage, const Shape& shape, const Position& position) {
  const Shape& place = position.subscripts;
  return position.offset ? element(storage, {position.offset})
                         : element(storage, {place[0], place[1], place[2], shape[0], shape[1]});
}

Value stored(Builder& b, const Symbol& storage, const Shape& shape) {
  return delayed(b,
                 {.type = storage->type,
                  .shape = shape,
                  .element = [=](const Position& at) { return element_at(storage, shape, at); },
                  .reads = {storage},
                  .storage = storage},
                 {});
}

Value reshaped(Builder& b, const Value& value, const Shape& shape) {
  if (same(value->shape, shape)) return value;
  if (value->storage) return stored(b, value->storage, shape);
  const Value flat =
      delayed(b,
              {.type = value->type,
               .shape = shape,
               .element = [=](const Position& at) { return value->at(at.offset_in(shape)); }},
              {value});
  Array array = *flat;
  array.is_linear = true;
  return share(std::move(array));
}

Shape checked_shape(Builder& b, Shape shape) {
  double most = 1;
  for (Expr& size : shape) most *= std::max(1.0, (size = b.let("size", size))->most);
  if (most > kMostElements) {
    b.check(call("is_shape", kLogical, {shape.begin(), shape.end()}),
            "an array would have more than 10^9 elements");
  }
  return shape;
}

void for_each_position(Builder& b, const Shape& shape, bool is_linear,
                       const std::function<void(const Position&)>& body, Statement::Order order) {
  if (is_linear)
    return b.loop("at", b.let("count", count_of(shape)), order,
                  [&](const Expr& at) { body({at}); });
  b.loop("page", shape[2], order, [&](const Expr& page) {
    b.loop("column", shape[1], order, [&](const Expr& column) {
      b.loop("row", shape[0], order, [&](const Expr& row) {
        body({.subscripts = {row, column, page}});
      });
    });
  });
}

void write_all(Builder& b, const Symbol& storage, const Value& value) {
  for_each_position(b, plain(b, value)->shape, value->is_linear, [&](const Position& at) {
    b.store(element_at(storage, value->shape, at), convert(b, value->element(at), storage->type));
  });
}

Symbol copy_of(Builder& b, const Value& value, Type type, const std::string& name) {
  // A range may be longer than any array.
  if (value->reads.empty()) checked_shape(b, value->shape);
  Symbol storage = b.allocate(name, type, plain(b, value)->count());
  write_all(b, storage, value);
  return storage;
}

Symbol storage_of(Builder& b, const Value& value, Type type, const std::string& name) {
  return value->storage && value->type == type ? value->storage : copy_of(b, value, type, name);
}

Value in_memory(Builder& b, const Value& value, const std::string& name) {
  if (value->storage || value->is_scalar()) return value;
  return stored(b, copy_of(b, value, value->type, name), value->shape);
}

Value map(Builder& b, Values operands, unsigned cost,
          const std::function<Expr(const Exprs&)>& operation) {
  Exprs samples;
  bool are_scalars = true;
  for (const Value& operand : operands) {
    const bool is_scalar = numeric(b, operand)->is_scalar();
    samples.push_back(is_scalar ? operand->scalar() : refer(b.symbol({.type = operand->type})));
    are_scalars &= is_scalar;
  }
  if (are_scalars) return scalar(b, operation(samples));

  Array array{.cost = cost, .mask = shared_mask(b, operands)};
  b.nested([&] { array.type = operation(samples)->type; });
  array.shape = expanded_shape(b, operands);
  for (Value& operand : operands) {
    if (operand->is_scalar()) {
      operand = scalar(b, b.let("value", operand->scalar()));
    } else if (!same(operand->shape, array.shape)) {
      array.is_linear = array.is_aligned = false;
      if (operand->cost > kWorthStoring) operand = in_memory(b, operand, "expanded");
    }
  }
  array.element = [&b, operands, operation, shape = array.shape](const Position& at) {
    Exprs elements;
    for (const Value& operand : operands)
      elements.push_back(expanded_element(b, *operand, shape, at));
    return operation(elements);
  };
  return delayed(b, std::move(array), operands);
}

Value converted(Builder& b, const Value& value, Type type) {
  if (numeric(b, value)->type == type) return value;
  return map(b, {value}, 1, [&b, type](const Exprs& x) { return convert(b, x[0], type); });
}

}  // namespace sil::codegen::lower
