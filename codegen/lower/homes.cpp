#include "codegen/lower/homes.h"

#include <algorithm>
#include <utility>

#include "codegen/lower/arrays.h"
#include "codegen/lower/scalars.h"

namespace sil::codegen::lower {
using namespace ir;

std::size_t Homes::Home::slot_of(Class of) const {
  return std::find_if(slots.begin(), slots.end(),
                      [&](const Slot& slot) { return slot.type.of == of; }) -
         slots.begin();
}

bool Homes::widen(Home& home, const Value& value) const {
  const std::size_t which = home.slot_of(value->type.of);
  if (which == home.slots.size()) {
    Slot& slot = home.slots.emplace_back(Slot{value->type});
    for (std::size_t d = 0; d < slot.fixed.size(); ++d)
      slot.fixed[d] =
          hoisted(value->shape[d], [&](const Symbol& each) { return each->id >= mark_; });
    return true;
  }
  Slot& slot = home.slots[which];
  bool changes = value->type.is_complex && !slot.type.is_complex;
  slot.type.is_complex |= changes;
  for (std::size_t d = 0; d < slot.fixed.size(); ++d) {
    if (!slot.fixed[d] || ir::same(slot.fixed[d], value->shape[d])) continue;
    slot.fixed[d] = nullptr;
    changes = true;
  }
  return changes;
}

bool Homes::widen(const std::string& name, const Workspace& from) {
  Home& home = homes_[name];
  const Variable* variable = from.find(name);
  bool changes =
      (variable == nullptr || variable->may_be_unset) && !std::exchange(home.may_be_unset, true);
  if (variable == nullptr) return changes;
  for (const Value& value : variable->alternatives) {
    if (value->kind == Array::Kind::record) {
      b_.refuse_construct("assigning the struct " + name + " in a branch or a loop",
                          "Assign its fields to variables.");
    }
    changes |= widen(home, plain(b_, value));
  }
  return changes;
}

void Homes::declare(const Workspace* first) {
  for (auto& [name, home] : homes_) {
    home.tag = home.may_be_unset || home.slots.size() > 1 ? b_.variable(name + "_class", index(-1))
                                                          : nullptr;
    const Variable* start = first != nullptr ? first->find(name) : nullptr;
    const Symbol own = start != nullptr && !start->tag ? start->alternatives[0]->storage : nullptr;
    for (Slot& slot : home.slots) {
      slot.is_adopted = own && own->type == slot.type && first->is_only_for(name, own);
      if (slot.is_scalar()) {
        slot.place = b_.variable(name, constant(0, slot.type));
      } else if (slot.is_adopted) {
        slot.place = own;
      } else {
        slot.place = b_.symbol({.kind = SymbolData::Kind::array, .name = name, .type = slot.type});
        b_.add({Statement::Kind::declare, slot.place});
      }
      for (std::size_t d = 0; d < slot.sizes.size(); ++d)
        slot.sizes[d] = slot.fixed[d] ? nullptr : b_.variable(name + "_size", index(0));
    }
  }
}

void Homes::update(const Symbol& variable, const Expr& value) const {
  const Expr source = value->symbol ? value->symbol->definition : nullptr;
  const bool is_unchanged = source && source->op == Node::Op::symbol && source->symbol == variable;
  if (variable && !is_unchanged) b_.assign(variable, value);
}

bool Homes::has(const Symbol& storage) const {
  return std::any_of(homes_.begin(), homes_.end(), [&](const auto& entry) {
    const std::vector<Slot>& slots = entry.second.slots;
    return std::any_of(slots.begin(), slots.end(),
                       [&](const Slot& slot) { return slot.place == storage; });
  });
}

void Homes::send(const std::string& name, const Home& home, const Workspace& from,
                 std::vector<Builder::Action>& moves) const {
  const Variable& variable = from.variables.at(name);
  Expr tag = index(-1);
  bool keeps_tag = variable.tag != nullptr;
  for (std::size_t i = 0; i < variable.alternatives.size(); ++i) {
    const Value& value = variable.alternatives[i];
    const std::size_t which = home.slot_of(value->type.of);
    const Slot& slot = home.slots[which];
    const Expr is_present = variable.tag ? equal(variable.tag, index(i)) : truth(true);
    tag = select(is_present, index(which), tag);
    keeps_tag &= which == i;
    if (slot.is_scalar()) {
      update(slot.place, cast(value->scalar(), slot.type));
      continue;
    }
    for (std::size_t d = 0; d < slot.sizes.size(); ++d) update(slot.sizes[d], value->shape[d]);
    Symbol source = value->storage;
    if (source == slot.place) continue;
    if (!source || source->type != slot.type || has(source) || !from.is_only_for(name, source)) {
      source = b_.allocate(name, slot.type, value->count());
      b_.branch(is_present, [&] { write_all(b_, source, value); });
    }
    const Statement move{
        Statement::Kind::move,
        slot.place,
        {refer(source), value->count(), truth(slot.is_adopted && slot.is_fixed())}};
    moves.emplace_back([this, is_present, move] { b_.branch(is_present, [&] { b_.add(move); }); });
  }
  update(home.tag, keeps_tag ? variable.tag : tag);
}

void Homes::send(const Workspace& from, const syntax::Liveness::Reads& live) {
  // One variable's value may read another's home.
  std::vector<Builder::Action> moves;
  for (const auto& [name, home] : homes_) {
    if (from.find(name) != nullptr) {
      send(name, home, from, moves);
    } else if (live.contains(name)) {
      update(home.tag, index(-1));
    }
  }
  for (const Builder::Action& move : moves) move();
}

void Homes::read_into(Workspace& workspace) const {
  for (const auto& [name, home] : homes_) {
    workspace.variables.erase(name);
    if (home.slots.empty()) continue;
    Variable& variable =
        workspace.variables[name] = {.may_be_unset = home.may_be_unset, .owns = true};
    if (home.tag) variable.tag = b_.let(name + "_class", refer(home.tag));
    for (const Slot& slot : home.slots) {
      Shape shape = slot.fixed;
      for (std::size_t d = 0; d < shape.size(); ++d) {
        if (shape[d]) continue;
        const Expr now = refer(slot.sizes[d]);
        const Symbol size =
            b_.symbol({.name = name + "_size", .type = kIndex, .definition = now, .is_size = true});
        b_.add({Statement::Kind::let, size, {now}});
        shape[d] = refer(size);
      }
      variable.alternatives.push_back(slot.is_scalar() ? scalar(b_, b_.let(name, refer(slot.place)))
                                                       : stored(b_, slot.place, shape));
    }
  }
}

Workspace meet(Builder& b, const Workspace& start, unsigned mark, const std::vector<Path>& paths,
               Statement holder) {
  Workspace met{.held = start.held};
  syntax::Liveness::Reads changed;
  for (const Path& path : paths) {
    for (const auto& entry : path.workspace.variables) {
      const std::string& name = entry.first;
      const Variable* before = start.find(name);
      const bool is_kept =
          before != nullptr && std::all_of(paths.begin(), paths.end(), [&](const Path& each) {
            const Variable* after = each.workspace.find(name);
            return after != nullptr && is_same(*before, *after);
          });
      if (is_kept) {
        met.variables[name] = *before;
      } else {
        changed[name] = 1;
      }
    }
  }
  Homes homes(b, mark);
  for (const Path& path : paths) {
    for (const auto& [name, reads] : changed) homes.widen(name, path.workspace);
  }
  homes.declare();
  for (const Path& path : paths) b.fill(path.gap, [&] { homes.send(path.workspace, changed); });
  b.add(std::move(holder));
  homes.read_into(met);
  return met;
}

}  // namespace sil::codegen::lower
