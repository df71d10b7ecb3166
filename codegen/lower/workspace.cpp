#include "codegen/lower/workspace.h"

#include <algorithm>
#include <utility>

#include "codegen/lower/arrays.h"

namespace sil::codegen::lower {
using namespace ir;

namespace {

// It bounds the size of a kernel.
constexpr unsigned kMostFused = 200;

bool reads(const Variable& variable, const Symbol& storage) {
  return std::any_of(variable.alternatives.begin(), variable.alternatives.end(),
                     [&](const Value& value) { return value->reads.contains(storage); });
}

// Its elements get the variable's name, and the line that it was assigned at.
Value named(Builder& b, const Value& value, const std::string& name) {
  Array array = *value;
  array.element = [&b, value, name, line = b.at](const Position& at) {
    const Location user = std::exchange(b.at, line);
    Expr element = b.let(name, value->element(at));
    b.at = user;
    return element;
  };
  return share(std::move(array));
}

// Only the variable's present alternative exists.
Value copied(Builder& b, const Variable& variable, std::size_t which, const std::string& name) {
  const Value value = plain(b, variable.alternatives[which]);
  const Symbol copy = b.allocate(name, value->type, value->count());
  b.branch(variable.tag ? equal(variable.tag, index(which)) : truth(true),
           [&] { write_all(b, copy, value); });
  return stored(b, copy, value->shape);
}

}  // namespace

bool is_same(const Value& one, const Value& other) {
  if (one == other) return true;
  if (one->storage) return one->storage == other->storage && same(one->shape, other->shape);
  return one->element && other->element && one->is_scalar() && other->is_scalar() &&
         one->scalar()->key == other->scalar()->key;
}

bool is_same(const Variable& one, const Variable& other) {
  return (one.tag ? one.tag->key : "") == (other.tag ? other.tag->key : "") &&
         std::equal(one.alternatives.begin(), one.alternatives.end(), other.alternatives.begin(),
                    other.alternatives.end(),
                    [](const Value& left, const Value& right) { return is_same(left, right); });
}

const Variable* Workspace::find(const std::string& name) const {
  const auto found = variables.find(name);
  return found == variables.end() ? nullptr : &found->second;
}

Value Workspace::read(Builder& b, const std::string& name) const {
  const Variable& variable = variables.at(name);
  if (variable.may_be_unset)
    b.check(at_most(index(0), variable.tag), name + " is used, but has not been assigned");
  return variable.alternatives.at(0);
}

void Workspace::bind(Builder& b, const std::string& name, const Value& value, unsigned reads) {
  Value kept = value;
  if (value->kind == Array::Kind::record || numeric(b, value)->storage) {
    // It has all that it needs.
  } else if (value->is_scalar()) {
    Array array = *scalar(b, b.let(name, value->scalar()));
    array.first = value->first;
    array.step = value->step;
    kept = share(std::move(array));
  } else if (!value->mask && (value->operations > kMostFused ||
                              value->cost > (reads > 1 ? kWorthStoring : kMostFused))) {
    kept = in_memory(b, value, name);
  } else if (value->cost > 0) {
    kept = named(b, value, name);
  }
  variables[name] = {.alternatives = {kept},
                     .owns = kept->storage && is_only_for(name, kept->storage)};
}

void Workspace::keep_only(const syntax::Liveness::Reads& live) {
  std::erase_if(variables, [&](const auto& entry) { return !live.contains(entry.first); });
}

bool Workspace::is_only_for(const std::string& name, const Symbol& storage) const {
  return !storage->is_constant && !held.contains(storage) &&
         std::none_of(variables.begin(), variables.end(), [&](const auto& entry) {
           return entry.first != name && reads(entry.second, storage);
         });
}

Symbol Workspace::make_writable(Builder& b, const std::string& name, Type type) {
  Variable& variable = variables.at(name);
  const Value value = plain(b, variable.alternatives.at(0));
  Symbol storage = value->type == type ? value->storage : nullptr;
  if (storage && variable.owns && !held.contains(storage)) {
    for (auto& [other_name, other] : variables) {
      if (other_name == name || !reads(other, storage)) continue;
      for (std::size_t i = 0; i < other.alternatives.size(); ++i) {
        if (other.alternatives[i]->reads.contains(storage))
          other.alternatives[i] = copied(b, other, i, other_name);
      }
    }
  }
  if (!storage || !is_only_for(name, storage)) {
    storage = copy_of(b, value, type, name);
    variable.alternatives = {stored(b, storage, value->shape)};
  }
  variable.owns = true;
  return storage;
}

Symbols Workspace::all_read() const {
  Symbols all = held;
  for (const auto& [name, variable] : variables) {
    for (const Value& value : variable.alternatives)
      all.insert(value->reads.begin(), value->reads.end());
  }
  return all;
}

}  // namespace sil::codegen::lower
