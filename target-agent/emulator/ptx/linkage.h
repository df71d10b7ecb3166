#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "target-agent/emulator/ptx/translate.h"

namespace sil::emulator::translation {

// The variables and functions of all inputs, numbered as the generated program lists them. It also
// gathers what the functions use, while they are written.
class Linkage {
 public:
  // The numbers of the variables that no PTX declares. They come first.
  static constexpr unsigned kDynamicShared = 1;

  struct Variable {
    const ptx::Variable* declared;
    unsigned module;
  };
  struct Function {
    const ptx::Function* defined;
    unsigned module;
    std::set<unsigned> shared;
    std::set<unsigned> callees;
    bool calls_by_pointer = false;
    bool has_address_taken = false;
  };
  struct Site {
    std::string file;
    unsigned line;
  };

  // Both must outlive it. Throws BadPtx.
  Linkage(const std::vector<Input>& inputs, const Options& options);

  // Nothing if no input defines it.
  [[nodiscard]] std::optional<unsigned> find_variable(unsigned module,
                                                      const std::string& name) const;
  [[nodiscard]] std::optional<unsigned> find_function(unsigned module,
                                                      const std::string& name) const;
  // Whether the module has it, if only as something that is defined elsewhere.
  [[nodiscard]] bool declares(unsigned module, const std::string& name) const;
  // For a variable that a function declares in the shared, constant or global space.
  [[nodiscard]] unsigned number_of(const ptx::Variable& variable) const;
  [[nodiscard]] bool is_shared(unsigned variable) const { return variable < shared_count_; }
  // The variable with which cooperative groups make the whole grid wait.
  [[nodiscard]] unsigned grid_barrier() const { return shared_count_; }

  // The static __shared__ variables that a function may come to, once all have been written.
  [[nodiscard]] std::set<unsigned> shared_reached_by(unsigned function) const;

  // The source line of an instruction. `line` is its own, in the PTX.
  Site site_of(unsigned module, const std::vector<ptx::SourcePosition>& positions, unsigned line);
  // Numbers that.
  unsigned add_site(unsigned module, const std::vector<ptx::SourcePosition>& positions,
                    unsigned line);
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Input& input(unsigned module) const { return inputs_[module]; }

  // Those that no PTX declares have a null `declared`.
  std::vector<Variable> variables;
  std::vector<Function> functions;
  std::vector<Site> sites;

 private:
  // By module and name. What other modules can see is also listed under kAnyModule.
  using Names = std::map<std::pair<unsigned, std::string>, unsigned>;
  static constexpr unsigned kAnyModule = ~0U;

  static std::optional<unsigned> find(const Names& names, unsigned module, const std::string& name);
  static bool add_name(Names& names, unsigned module, const std::string& name, ptx::Linkage linkage,
                       unsigned number);
  void add_variables(bool shared);
  void add_variable(const ptx::Variable& variable, unsigned module, bool is_in_function);
  bool is_users(const std::string& file);

  const std::vector<Input>& inputs_;
  const Options& options_;
  Names variable_names_;
  Names function_names_;
  std::map<const ptx::Variable*, unsigned> numbers_;
  std::map<std::string, bool> users_files_;
  unsigned shared_count_ = 0;
};

}  // namespace sil::emulator::translation
