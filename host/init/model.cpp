#include "host/init/model.h"

#include <algorithm>
#include <utility>

#include "host/suite/words.h"

namespace sil::init {

Polynomial Model::add_integer(std::string name, Position position) {
  if (!suite::is_identifier(name)) name = "size";
  const bool is_parameter = position.parameter && position.field.empty();
  while (!is_parameter && (taken.contains(name) || name == "min" || name == "max")) name += '_';
  taken.insert(name);
  integers.push_back({name, std::move(position), symbol(name)});
  return symbol(name);
}

Polynomial Model::add_count(const std::string& name) {
  for (ModelInteger& integer : integers) {
    if (integer.is_free() && std::exchange(integer.is_unused, false)) return integer.value;
  }
  return add_integer(name);
}

ModelInteger* Model::free_integer(const std::string& name) {
  const auto found = std::ranges::find(integers, name, &ModelInteger::name);
  return found != integers.end() && found->is_free() ? &*found : nullptr;
}

void Model::define(const std::string& name, const Polynomial& value) {
  const Substitution values = {{name, value}};
  const auto update = [&](Polynomial& each) { each = substituted(each, values); };
  for (ModelInteger& integer : integers) update(integer.value);
  for (ModelArray& array : arrays) update(array.allocated);
  std::ranges::for_each(needs, update);
  std::ranges::for_each(conditions, update);
  if (!launch) return;
  std::ranges::for_each(launch->grid, update);
  std::ranges::for_each(launch->block, update);
  update(launch->shared);
}

bool Model::can_spell(const Polynomial& value) {
  return value.is_uniform() && std::ranges::all_of(value.symbols(), [&](const std::string& name) {
           return free_integer(name) != nullptr;
         });
}

Polynomial Model::as_usual(const Polynomial& value) const {
  Substitution values;
  for (const ModelInteger& integer : integers) {
    if (integer.usual && integer.is_free()) values[integer.name] = *integer.usual;
  }
  return substituted(value, values);
}

void Model::pin_to_usual() {
  for (const ModelInteger& integer : integers) {
    if (integer.usual && integer.is_free()) define(integer.name, *integer.usual);
  }
}

std::set<std::string> Model::sizes() const {
  std::set<std::string> names;
  for (const ModelArray& array : arrays) {
    names.merge(array.size.symbols());
    names.merge(array.limit.symbols());
  }
  for (const Polynomial& need : needs) names.merge(need.symbols());
  if (!launch) return names;
  for (const Polynomial& blocks : launch->grid) names.merge(blocks.symbols());
  for (const Polynomial& threads : launch->block) names.merge(threads.symbols());
  names.merge(launch->shared.symbols());
  return names;
}

}  // namespace sil::init
