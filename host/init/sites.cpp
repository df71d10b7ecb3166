#include "host/init/sites.h"

#include <algorithm>

#include "host/init/symbolic/walker.h"

namespace sil::init {
namespace {

// A smaller literal is as likely to mean something else where it occurs again.
constexpr std::int64_t kLeastTracked = 33;
constexpr std::size_t kMostRoots = 1000;

// Allocations count most, and then a block that the program itself chooses.
int merit_of(const Site& site, const Substitution& values) {
  int merit = 16 * static_cast<int>(site.allocations.size());
  for (const Polynomial& threads : site.launch ? site.launch->block : Triple()) {
    const bool is_chosen = substituted(threads, values).constant().has_value();
    merit += is_chosen ? 4 : 0;
  }
  for (const Value& argument : site.arguments) {
    merit -= argument.name == "nullptr" ? 2 : 0;
    // A literal 1 is as likely to be a warm-up's.
    merit += substituted(argument.number, values).constant() > 1 ? 1 : 0;
    merit += argument.number.symbols().empty() ? 0 : 1;
  }
  for (const Value& argument : site.template_arguments)
    merit += argument.is_type || substituted(argument.number, values).constant() ? 4 : 0;
  return merit;
}

}  // namespace

std::vector<const Function*> reach_of(const Function& function, const Inventory& inventory) {
  std::vector<const Function*> reached = {&function};
  std::set<std::string_view> words;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const cxx::Token& token : reached[i]->body.code) {
      if (!token.is_word() || !words.insert(token.text).second) continue;
      const auto [first, last] = inventory.by_name.equal_range(std::string(token.text));
      for (auto each = first; each != last; ++each) {
        if (&inventory.functions[each->second] != &function)
          reached.push_back(&inventory.functions[each->second]);
      }
    }
  }
  return reached;
}

Sites::Sites(const Inventory& inventory) {
  std::multimap<std::string_view, const Function*> namers;
  std::vector<const Function*> found;
  for (const auto* list : {&inventory.functions, &inventory.members}) {
    for (const Function& function : *list) {
      if (function.is_kernel || function.is_on_device) continue;
      std::set<std::string_view> words;
      for (const cxx::Token& token : function.body.code) {
        if (token.is_word() && words.insert(token.text).second)
          namers.emplace(token.text, &function);
      }
      if (function.has({"<<<"}) || function.has({"<<", "<"})) found.push_back(&function);
    }
  }
  launchers_.insert(found.begin(), found.end());
  for (std::size_t i = 0; i < found.size() && i < kMostRoots; ++i) {
    const std::string name = found[i]->bare_name();
    const auto [first, last] = namers.equal_range(name);
    for (auto each = first; each != last && found[i]->owner.empty(); ++each) {
      if (launchers_.insert(each->second).second) found.push_back(each->second);
    }
    walk_from(*found[i], inventory);
  }
}

void Sites::walk_from(const Function& root, const Inventory& inventory) {
  Trace trace = Walker(inventory, Walker::Goal::sites).walk(root, {}, {}, {});
  // A size that is a macro has no name left, so a second walk follows it by its value.
  std::set<std::int64_t> literals;
  for (const Site& site : trace.sites) {
    for (const Value& argument : site.arguments) {
      if (argument.type.kind == ValueType::Kind::integer &&
          argument.number.constant() >= kLeastTracked)
        literals.insert(argument.number.constant_term());
    }
  }
  if (!literals.empty()) {
    Walker walker(inventory, Walker::Goal::sites);
    for (const std::int64_t literal : literals) walker.track(literal);
    trace = std::move(walker).walk(root, {}, {}, {});
  }
  for (Site& site : trace.sites) {
    const auto known = best_.find(site.callee);
    if (known != best_.end() &&
        merit_of(known->second.site, known->second.values) >= merit_of(site, trace.values))
      continue;
    const Function* callee = site.callee;
    best_[callee] = {std::move(site), trace.names, trace.values};
  }
}

const KnownSite* Sites::best_for(const Function& function) const {
  const auto found = best_.find(&function);
  return found == best_.end() ? nullptr : &found->second;
}

}  // namespace sil::init
