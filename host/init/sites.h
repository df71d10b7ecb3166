#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "host/init/symbolic/trace.h"

namespace sil::init {

// The function, and those of its source that it names, at any remove.
std::vector<const Function*> reach_of(const Function& function, const Inventory& inventory);

// A call or launch, with what the symbols in it stand for.
struct KnownSite {
  Site site;
  std::map<std::string, std::string> names;
  Substitution values;
};

// How a source itself calls its functions. The inventory must outlive it.
class Sites {
 public:
  explicit Sites(const Inventory& inventory);

  // The one that tells most about the arrays. Null if there is none.
  [[nodiscard]] const KnownSite* best_for(const Function& function) const;
  // Whether it launches a kernel, or calls a function that does.
  [[nodiscard]] bool launches(const Function& function) const {
    return launchers_.contains(&function);
  }

 private:
  void walk_from(const Function& root, const Inventory& inventory);

  std::set<const Function*> launchers_;
  std::map<const Function*, KnownSite> best_;
};

}  // namespace sil::init
