#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "target-agent/build/ptx_indices.h"
#include "target-agent/build/ptx_origins.h"
#include "target-agent/build/ptx_roles.h"

namespace sil::build {

// Which functions and variables of a module each one names. The module must outlive it.
class References {
 public:
  explicit References(const ptx::Module& module);

  // Directly or through others, and with `name` itself.
  [[nodiscard]] std::set<std::string> reached_from(const std::string& name) const;
  [[nodiscard]] bool is_named(const std::string& name) const { return named_.contains(name); }
  // Null unless the module has its body.
  [[nodiscard]] const ptx::Function* definition_of(const std::string& name) const;
  // Whether it is a function of another module, and none of CUDA's own.
  [[nodiscard]] bool is_foreign(const std::string& name) const;

 private:
  std::map<std::string, std::set<std::string>> names_in_;
  std::set<std::string> named_;
  std::map<std::string, const ptx::Function*> functions_;
};

// What threads may do from one point of a function until they next meet.
struct Stretch {
  // Two threads may use the same memory in it, and one of them write. Only then can a barrier be
  // missing.
  bool may_conflict = false;
  bool suggests_lockstep = false;
  // The accesses that may conflict, as far as they are known. They are those of shared memory, if
  // it has any such.
  std::vector<const ptx::Statement*> writes;
  std::vector<const ptx::Statement*> reads;
  bool is_of_shared_memory = false;
  // Each thread of a row seems to update elements of its own, as in `y[i] += x[i]`.
  bool is_elementwise = false;
};

// The stretches of one function. Its arguments must outlive it.
class Stretches {
 public:
  // As for Origins.
  Stretches(const ptx::Module& module, const References& references, const ptx::Function& function,
            bool are_parameters_apart);

  // From the statement with this index up to the next meetings of warps or, if `of_lanes`, up to
  // the next meetings of any kind. With `is_partial`, other threads may be in another stretch.
  [[nodiscard]] Stretch from(std::size_t first, bool of_lanes, bool is_partial) const;

  // Whether the instruction with this index ends its thread, or is a branch straight to that.
  [[nodiscard]] bool leaves_kernel(std::size_t index) const;

 private:
  struct Use {
    const ptx::Statement* statement;
    MemoryUse use;
    Origins::Set arrays;
    std::optional<Indices::Index> index;
  };
  // What is known of one statement.
  struct Step {
    // Null if it is none.
    const ptx::Instruction* instruction = nullptr;
    Meeting meeting = Meeting::none;
    bool suggests_lockstep = false;
    // Code follows that is not known here.
    bool is_opaque = false;
    bool falls_through = true;
    std::vector<std::size_t> targets;
    // Those of a call include all that the function makes.
    std::vector<Use> uses;
  };

  void resolve_branches();
  void follow_call(const References& references, Step& step) const;
  static void find_conflicts(const std::vector<const Use*>& uses, bool in_shared, bool is_partial,
                             Stretch& stretch);
  static bool are_elementwise(std::vector<const Use*> uses);

  const ptx::Function& function_;
  std::vector<Step> steps_;
};

}  // namespace sil::build
