#include "host/init/extents.h"

#include <algorithm>

#include "host/init/open_limits.h"
#include "host/init/symbolic/probes.h"

namespace sil::init {
namespace {

constexpr int kMostRetraces = 12;

bool is_subtracted(const Term& term) { return term.coefficient < 0; }

class Settler {
 public:
  explicit Settler(Model& model) : model_(model) {}

  // Returns false if it has redefined an integer, so that the trace is out of date.
  bool run(const Trace& trace, bool may_define) {
    may_define_ = may_define;
    model_.needs.clear();
    if (model_.launch) need_whole_blocks(*model_.launch);
    for (const Site& site : trace.sites) need_whole_blocks(*site.launch);
    std::vector<Polynomial> open(model_.arrays.size());
    for (std::size_t i = 0; i < model_.arrays.size() && !has_defined_; ++i)
      open[i] = measure(model_.arrays[i], trace.arrays[i]);
    if (has_defined_ || pin_if_tangled()) return false;
    close_limits(model_, open);
    for (std::size_t i = 0; i < model_.arrays.size(); ++i)
      choose_role(model_.arrays[i], trace.arrays[i]);
    if (model_.launch && !model_.launch->shared.is_known()) choose_shared(trace);
    return true;
  }

 private:
  bool define(const std::string& name, const Polynomial& value) {
    if (!may_define_ || has_defined_ || !model_.can_spell(value) || value.symbols().contains(name))
      return false;
    model_.define(name, value);
    return has_defined_ = true;
  }

  // A long formula is more likely a misreading than a help. The program's own sizes are safe.
  bool pin_if_tangled() {
    constexpr std::size_t kLongestFormula = 60;
    const bool is_tangled = std::ranges::any_of(model_.arrays, [&](const ModelArray& array) {
      return array.size.text().size() > kLongestFormula && array.size.terms().size() > 2 &&
             model_.as_usual(array.size).constant();
    });
    if (is_tangled && may_define_) model_.pin_to_usual();
    return is_tangled && may_define_;
  }

  void need_multiple(const Polynomial& a, const Polynomial& b) {
    if (!model_.can_spell(a) || !model_.can_spell(b)) return;
    const std::string name = a.symbol_name();
    // Few random pairs divide each other, so the dividend is made from the divisor.
    if (!b.constant() && !name.empty() && !b.symbols().contains(name) && may_define_ &&
        !has_defined_ && define(name, b * model_.add_count(name + "_factor")))
      return;
    const Polynomial need = comparison(modulo(a, b), "==", 0);
    const auto implies = [](const Polynomial& one, const Polynomial& other) {
      const Atom& first = *one.atom()->operands[0].atom();
      const Atom& second = *other.atom()->operands[0].atom();
      return exact_quotient(second.operands[0], first.operands[0]).is_known() &&
             exact_quotient(first.operands[1], second.operands[1]).is_known();
    };
    if (need.symbols().empty() ||
        std::ranges::any_of(model_.needs, [&](const auto& other) { return implies(other, need); }))
      return;
    std::erase_if(model_.needs, [&](const auto& other) { return implies(need, other); });
    model_.needs.push_back(need);
  }

  void need_whole_blocks(const Launch& launch) {
    for (const Polynomial& blocks : Triple(launch.grid)) {
      if (blocks.terms().size() != 1) continue;
      for (const Factor& factor : blocks.terms()[0].factors) {
        if (factor->kind == Atom::Kind::quotient)
          need_multiple(factor->operands[0], factor->operands[1]);
      }
    }
  }

  // ceil_div(n, 4) * 4 is what code without a guard touches. It is n, if 4 divides that.
  Polynomial evened(const Polynomial& size, int rounds = 8) {
    for (const Term& term : size.terms()) {
      for (const Factor& atom : term.factors) {
        if (atom->kind != Atom::Kind::ceiling && atom->kind != Atom::Kind::quotient) continue;
        const Polynomial& a = atom->operands[0];
        const Polynomial& b = atom->operands[1];
        const Polynomial holders = terms_where(size, [&](const Term& each) {
          return exact_quotient(Polynomial::of(each), Polynomial::of(atom)).is_known();
        });
        if (rounds == 0 || has_open_limit(a)) continue;
        if (const Polynomial inner = evened(a, rounds / 4); inner != a) {
          const Polynomial whole =
              atom->kind == Atom::Kind::ceiling ? ceiling(inner, b) : quotient(inner, b);
          return evened(substituted(size, {{atom->key, whole}}), rounds - 1);
        }
        // A total that is taken apart into coordinates is their product.
        if (!b.constant() && !a.symbol_name().empty()) need_multiple(a, b);
        const Polynomial times = exact_quotient(holders, Polynomial::of(atom) * b);
        // No size may make an odd formula such as n * n + n + 1 a multiple.
        const bool is_simple = (b.constant() ? a - a.constant_term() : a).terms().size() == 1;
        if (!times.is_known() || !is_simple) continue;
        need_multiple(a, b);
        return evened(size - holders + times * a, rounds - 1);
      }
    }
    return size;
  }

  // rows * pitch - pitch + width is what a stride gives. The rows are made to lie side by side.
  void tie_stride(const Polynomial& size) {
    std::vector<std::string> strides;
    for (const ModelInteger& integer : model_.integers) {
      const Polynomial own = terms_where(size, [&](const Term& term) {
        return exact_quotient(Polynomial::of(term), integer.value).is_known();
      });
      const Polynomial steps = exact_quotient(own, integer.value);
      if (integer.is_free() && steps.constant_term() < 0 && !steps.constant() &&
          !steps.symbols().contains(integer.name))
        strides.push_back(integer.name);
    }
    const Polynomial width = terms_where(size, [&](const Term& term) {
      const std::set<std::string> names = Polynomial::of(term).symbols();
      return std::ranges::none_of(strides, [&](const auto& name) { return names.contains(name); });
    });
    if (strides.empty() || width.constant().value_or(1) <= 0 || has_open_limit(width)) return;
    const Polynomial unit = terms_where(size, [&](const Term& term) {
      return term.factors.size() == 1 && term.factors[0]->key == strides.back();
    });
    // n * n - n + 1 is a diagonal, and h * w - w + 1 a column.
    if (width.constant() && size.terms().size() == 3) return;
    define(strides.back(), exact_quotient(width, unit.content()));
  }

  // Of n and n + r - w, the first is the array, and the second tells which r are meant.
  Polynomial larger_of(const Polynomial& a, const Polynomial& b) {
    const bool is_first_plain = a.terms().size() <= b.terms().size();
    const Polynomial& plain = is_first_plain ? a : b;
    const Polynomial excess = (is_first_plain ? b : a) - plain;
    if (plain.terms().size() != 1 || excess.terms().empty() ||
        excess.terms()[0].factors.size() >= plain.terms()[0].factors.size())
      return maximum(a, b);
    const Polynomial condition = comparison(terms_where(excess, std::not_fn(is_subtracted)),
                                            "<=", 0 - terms_where(excess, is_subtracted));
    if (std::ranges::count(model_.conditions, condition) == 0)
      model_.conditions.push_back(condition);
    return plain;
  }

  // The largest end of some accesses, in elements.
  Polynomial farthest(const ModelArray& array, const TracedArray& traced,
                      const std::function<bool(const Access&)>& counts) {
    std::vector<Polynomial> ends;
    for (const Access& access : traced.accesses) {
      if (access.end.is_known() && counts(access) && std::ranges::count(ends, access.end) == 0)
        ends.push_back(access.end);
    }
    const auto degree_of = [](const Polynomial& each) {
      return each.terms().empty() ? 0 : std::ssize(each.terms()[0].factors);
    };
    std::ranges::stable_sort(ends, {}, [&](const Polynomial& each) {
      return std::pair(-degree_of(each), each.terms().size());
    });
    Polynomial size;
    for (const Polynomial& bytes : ends) {
      if (!has_open_limit(bytes) && !model_.can_spell(bytes)) continue;
      const Polynomial end = evened(ceiling(bytes, array.bytes));
      // The first rows of an array lie within it.
      if (degree_of(end) < degree_of(size) && std::ranges::includes(size.symbols(), end.symbols()))
        continue;
      if (end.constant().value_or(1) <= 0) continue;
      if (!size.is_known() || never_exceeds(size, end) || (size.constant() && !end.constant())) {
        size = end;
      } else if (!never_exceeds(end, size) && !end.constant() && !has_open_limit(end)) {
        size = larger_of(size, end);
      }
    }
    return size;
  }

  // Returns the end of the accesses whose indices nothing bounds.
  Polynomial measure(ModelArray& array, const TracedArray& traced) {
    const Polynomial allocated = evened(array.allocated);
    array.size =
        farthest(array, traced, [](const Access& each) { return !has_open_limit(each.end); });
    array.strides.clear();
    for (const Access& access : traced.accesses) {
      for (const Polynomial& stride : access.strides)
        array.strides.push_back(ceiling(stride, array.bytes));
    }
    Polynomial open =
        farthest(array, traced, [](const Access& each) { return has_open_limit(each.end); });
    const bool is_ragged = std::ranges::any_of(array.size.terms(), is_subtracted) ||
                           array.size.text().starts_with("max(");
    const Polynomial room = model_.as_usual(allocated - array.size);
    const bool fits = never_exceeds(array.size, allocated);
    const bool is_partial = open.is_known() || traced.escapes;
    if (!allocated.is_known() || !array.size.is_known()) {
      if (allocated.is_known()) array.size = allocated;
    } else if (room.constant().value_or(0) < 0 ||
               (never_exceeds(allocated, array.size) && !room.constant()) ||
               (fits && (is_partial || (is_ragged && !allocated.constant())))) {
      // Either a guard was not understood, or the code touches only a part.
      array.size = allocated;
    } else if (is_ragged && room.constant() && !array.size.constant() && may_define_) {
      // The code has one of the program's sizes built in.
      model_.pin_to_usual();
      has_defined_ = true;
    }
    if (!allocated.is_known() || array.size != allocated) {
      // In bytes, as a pitch is.
      tie_stride(farthest({}, traced, [&](const Access& each) {
        return has_open_limit(each.end) != array.size.is_known();
      }));
    }
    round_up(array);
    return open;
  }

  // A stencil leaves out the border of its array, and a size with a subtraction may be negative.
  static void round_up(ModelArray& array) {
    const Polynomial added = terms_where(array.size, std::not_fn(is_subtracted));
    if (added.terms().empty()) return;
    const Polynomial lead = Polynomial::of(added.terms()[0]);
    const bool is_block = lead.terms()[0].factors.size() > 1 && added.terms().size() <= 2 &&
                          (added - lead).constant() && never_exceeds(array.size, lead);
    if (is_block || (array.size - lead).constant().value_or(0) < 0) array.size = lead;
  }

  void choose_role(ModelArray& array, const TracedArray& traced) {
    using Kind = Access::Kind;
    const auto has = [&](Kind kind) {
      return std::ranges::count(traced.accesses, kind, &Access::kind) > 0;
    };
    array.is_on_host = std::ranges::any_of(traced.accesses, &Access::is_on_host);
    if (!traced.accesses.empty()) array.accessed_as = traced.accesses[0].type;
    array.accumulates = has(Kind::accumulate) && !has(Kind::write) && !array.limit.is_known();
    array.is_role_guessed = !array.is_const && (traced.escapes || traced.accesses.empty());
    array.role = suite::Role::inout;
    if (array.is_const || (!has(Kind::write) && !has(Kind::accumulate) && !traced.escapes)) {
      array.role = suite::Role::in;
    } else if (!traced.escapes && traced.is_written && !traced.needs_input) {
      // An output must be written in full.
      may_define_ = false;
      const Polynomial written = farthest(array, traced, [](const Access& each) {
        return each.kind == Kind::write && !has_open_limit(each.end);
      });
      const auto writes_first = [](const Access& each) {
        return each.kind == Kind::write && each.starts_at_zero;
      };
      if (written == array.size && std::ranges::any_of(traced.accesses, writes_first))
        array.role = suite::Role::out;
    }
  }

  void choose_shared(const Trace& trace) {
    Launch& launch = *model_.launch;
    launch.shared = 0;
    if (!trace.dynamic_shared) return;
    model_.is_shared_guessed = true;
    launch.shared = farthest({}, trace.arrays[*trace.dynamic_shared],
                             [](const Access& each) { return !has_open_limit(each.end); });
    if (!launch.shared.is_known())
      launch.shared = launch.block[0] * launch.block[1] * launch.block[2] * 8;
  }

  Model& model_;
  bool may_define_ = true;
  bool has_defined_ = false;
};

}  // namespace

Trace settle_arrays(Model& model, const Retrace& retrace) {
  for (int round = 0;; ++round) {
    Trace trace = retrace();
    if (Settler(model).run(trace, round < kMostRetraces)) return trace;
  }
}

}  // namespace sil::init
