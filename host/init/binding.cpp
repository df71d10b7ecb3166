#include "host/init/binding.h"

#include <algorithm>

namespace sil::init {
namespace {

class Binder {
 public:
  Binder(Model& model, const KnownSite& known)
      : model_(model),
        known_(known),
        site_(known.site),
        conditions_(conjuncts_of(site_.conditions)) {}

  void run() {
    pin_what_selects_the_kernel();
    pin_block();
    pin_divisors();
    bind_integers();
    adopt_sizes_of_grid();
    for (const auto& [name, value] : known_.values) meanings_.try_emplace(name, value);
    for (ModelArray& array : model_.arrays) {
      const Position& at = array.position;
      const auto found = site_.allocations.find(std::to_string(*at.parameter) +
                                                (at.field.empty() ? "" : "." + at.field));
      array.is_null = at.field.empty() && argument_at(at).name == "nullptr";
      if (found != site_.allocations.end())
        array.allocated = ceiling(spelled(found->second), array.bytes);
    }
    for (const Polynomial& condition : conditions_) {
      const Polynomial own = spelled(condition);
      if (!own.symbols().empty()) model_.conditions.push_back(own);
    }
    if (!site_.launch || !model_.launch) return;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      model_.launch->grid[axis] = spelled(site_.launch->grid[axis]);
      model_.launch->block[axis] = spelled(site_.launch->block[axis]);
    }
    model_.launch->shared = spelled(site_.launch->shared);
  }

 private:
  [[nodiscard]] Value argument_at(const Position& at) const {
    if (!at.parameter || *at.parameter >= site_.arguments.size()) return {};
    const Value& whole = site_.arguments[*at.parameter];
    const auto field = whole.fields.find(at.field);
    return at.field.empty() ? whole : field == whole.fields.end() ? Value() : field->second;
  }

  [[nodiscard]] bool is_passed(const std::string& name) const {
    return std::ranges::any_of(model_.integers, [&](const ModelInteger& integer) {
      return argument_at(integer.position).number.symbols().contains(name);
    });
  }

  // Not known if it depends on something that the test does not have.
  Polynomial spelled(const Polynomial& value) {
    const Polynomial own = substituted(value, meanings_);
    return model_.can_spell(own) ? own : Polynomial();
  }

  void pin(const std::string& name) {
    if (known_.values.contains(name)) meanings_.try_emplace(name, known_.values.at(name));
  }

  void pin_what_selects_the_kernel() {
    for (const Polynomial& condition : conditions_) {
      const Atom& test = *condition.atom();
      const Polynomial wanted = substituted(test.operands[1], known_.values);
      const Factor subject = test.operands[0].atom();
      if (test.name == "==" && subject && subject->kind != Atom::Kind::remainder &&
          wanted.constant())
        meanings_.try_emplace(subject->key, wanted);
    }
    for (const Value& argument : site_.template_arguments)
      std::ranges::for_each(argument.number.symbols(), [&](const auto& name) { pin(name); });
  }

  void pin_block() {
    if (!site_.launch) return;
    const Triple& block = site_.launch->block;
    for (const Polynomial& threads : block) {
      if (threads.atom() && meanings_.contains(threads.atom()->key)) continue;
      for (const std::string& name : threads.symbols()) {
        if (!is_passed(name) || threads.symbol_name() == name) pin(name);
        if (is_passed(name) || meanings_.contains(name)) continue;
        const bool is_side = (block[1] != 1 && threads.atom()) ||
                             exact_quotient(threads, symbol(name) * symbol(name)).is_known();
        // Of a formula with an unknown in it, the result is chosen.
        meanings_[threads.atom() ? threads.atom()->key : name] =
            !is_side ? std::max<std::int64_t>(256 / threads.content(), 1)
            : block[2] != 1 && block[2] != threads ? 8
                                                   : 16;
        model_.is_block_guessed = true;
      }
    }
  }

  // A constant that a size is divided by is a tile's, which the kernel may have built in.
  void pin_divisors() {
    const auto visit = [&](const Factor& atom) {
      if (atom->kind != Atom::Kind::quotient && atom->kind != Atom::Kind::ceiling) return;
      for (const std::string& name : atom->operands[1].symbols()) {
        if (std::ranges::count(site_.arguments, symbol(name), &Value::number) == 0) pin(name);
      }
    };
    for (const Value& argument : site_.arguments) for_each_atom(argument.number, visit);
  }

  // For an argument such as n / 4, n + 1 or 1 << k, the caller's size is stated in it instead.
  bool invert(const Polynomial& given, ModelInteger& integer) {
    const Polynomial own = substituted(given, meanings_);
    const Factor atom = (own - own.constant_term()).atom();
    const bool divides = atom && atom->kind == Atom::Kind::quotient && atom->operands[1].constant();
    const std::string name =
        !atom ? "" : (divides ? atom->operands[0] : Polynomial::of(atom)).symbol_name();
    const auto is_only_here = [&](const std::string& each) {
      return known_.names.contains(each) &&
             std::ranges::count_if(site_.arguments, [&](const Value& other) {
               return other.number.symbols().contains(each);
             }) == 1;
    };
    if (known_.names.contains(name)) {
      meanings_[name] = (integer.value - own.constant_term()) * (divides ? atom->operands[1] : 1);
    } else if (given.atom() && !own.constant() &&
               std::ranges::all_of(own.symbols(), is_only_here)) {
      for (const std::string& each : own.symbols()) meanings_[each] = {};
      meanings_[given.atom()->key] = integer.value;
    } else {
      return false;
    }
    integer.usual = substituted(own, known_.values).constant();
    return true;
  }

  void adopt(const std::string& name, ModelInteger& integer) {
    meanings_[name] = integer.value;
    if (known_.values.contains(name)) integer.usual = known_.values.at(name).constant();
  }

  void bind_integers() {
    std::vector<std::size_t> derived;
    for (std::size_t i = 0; i < model_.integers.size(); ++i) {
      const Polynomial given = argument_at(model_.integers[i].position).number;
      if (!given.symbol_name().empty() && !meanings_.contains(given.symbol_name())) {
        adopt(given.symbol_name(), model_.integers[i]);
      } else if (given.is_known()) {
        derived.push_back(i);
      }
    }
    for (const std::size_t i : derived) {
      const Polynomial given = argument_at(model_.integers[i].position).number;
      if (invert(given, model_.integers[i])) continue;
      for (const std::string& name : given.symbols()) {
        if (meanings_.contains(name)) continue;
        model_.add_integer(known_.names.contains(name) ? known_.names.at(name) : "");
        adopt(name, model_.integers.back());
      }
      if (Polynomial value = spelled(given); value.is_known())
        model_.integers[i].value = std::move(value);
    }
  }

  void adopt_sizes_of_grid() {
    // A smaller constant is more likely a tile's side or a number of blocks.
    constexpr std::int64_t kLeastSize = 4096;
    for (const Polynomial& blocks : site_.launch ? site_.launch->grid : Triple()) {
      for (const std::string& name : substituted(blocks, meanings_).symbols()) {
        if (!known_.names.contains(name) ||
            (known_.values.contains(name) && known_.values.at(name).constant() < kLeastSize))
          continue;
        model_.add_integer(known_.names.at(name));
        model_.integers.back().is_for_grid = true;
        adopt(name, model_.integers.back());
      }
    }
  }

  Model& model_;
  const KnownSite& known_;
  const Site& site_;
  std::vector<Polynomial> conditions_;
  // Of the caller's symbols.
  Substitution meanings_;
};

}  // namespace

std::vector<std::string> template_arguments_at(const KnownSite& known) {
  std::vector<std::string> texts;
  for (const Value& argument : known.site.template_arguments) {
    const Polynomial number = substituted(argument.number, known.values);
    texts.push_back(argument.is_type ? argument.type.name + std::string(argument.type.pointers, '*')
                    : number.constant() ? number.text()
                                        : "");
  }
  return texts;
}

void bind_to_site(Model& model, const KnownSite& known) { Binder(model, known).run(); }

}  // namespace sil::init
