#include "target-agent/emulator/ptx/linkage.h"

#include "target-agent/emulator/include/silpil_cpu/ptx/program.h"
#include "target-agent/emulator/ptx/types.h"

namespace sil::emulator::translation {

Linkage::Linkage(const std::vector<Input>& inputs, const Options& options)
    : variables(kDynamicShared + 1), inputs_(inputs), options_(options) {
  add_variables(true);
  shared_count_ = variables.size();
  if (shared_count_ > silpil_cpu::kWindows)
    throw BadPtx(inputs[0].file + ": the CPU target can't run so many __shared__ variables");
  variables.emplace_back();
  add_variables(false);
  for (unsigned module = 0; module < inputs.size(); ++module) {
    for (const ptx::Function& function : inputs[module].module.functions) {
      if (function.body_span &&
          add_name(function_names_, module, function.name, function.linkage, functions.size()))
        functions.push_back({&function, module});
    }
    for (const auto& [alias, name] : inputs[module].module.aliases) {
      if (const auto number = find_function(module, name))
        add_name(function_names_, module, alias, ptx::Linkage::visible, *number);
    }
  }
}

// Returns false for a further copy of a template's instance or of something inline.
bool Linkage::add_name(Names& names, unsigned module, const std::string& name, ptx::Linkage linkage,
                       unsigned number) {
  const bool is_weak = linkage == ptx::Linkage::weak || linkage == ptx::Linkage::common;
  if (linkage != ptx::Linkage::internal) {
    const auto [first, is_first] = names.try_emplace({kAnyModule, name}, number);
    if (is_weak && !is_first) return false;
  }
  return names.try_emplace({module, name}, number).second;
}

void Linkage::add_variables(bool shared) {
  for (unsigned module = 0; module < inputs_.size(); ++module) {
    const auto add = [&](const ptx::Variable& variable, bool is_in_function) {
      if (shared ? variable.space == "shared"
                 : variable.space == "global" || variable.space == "const")
        add_variable(variable, module, is_in_function);
    };
    for (const ptx::Variable& variable : inputs_[module].module.variables) add(variable, false);
    for (const ptx::Function& function : inputs_[module].module.functions) {
      for (const ptx::Statement& statement : function.body) {
        if (const auto* variable = std::get_if<ptx::Variable>(&statement.what))
          add(*variable, true);
      }
    }
  }
}

void Linkage::add_variable(const ptx::Variable& variable, unsigned module, bool is_in_function) {
  if (variable.space == "shared" && variable.count() == 0) {
    numbers_[&variable] = variable_names_[{module, variable.name}] = kDynamicShared;
    return;
  }
  if (variable.linkage == ptx::Linkage::external || !type_called(variable.type)) return;
  if (!is_in_function &&
      !add_name(variable_names_, module, variable.name, variable.linkage, variables.size()))
    return;
  numbers_[&variable] = variables.size();
  variables.push_back({&variable, module});
}

std::optional<unsigned> Linkage::find(const Names& names, unsigned module,
                                      const std::string& name) {
  for (const unsigned in : {module, kAnyModule}) {
    if (const auto found = names.find({in, name}); found != names.end()) return found->second;
  }
  return std::nullopt;
}

std::optional<unsigned> Linkage::find_variable(unsigned module, const std::string& name) const {
  return find(variable_names_, module, name);
}

std::optional<unsigned> Linkage::find_function(unsigned module, const std::string& name) const {
  return find(function_names_, module, name);
}

bool Linkage::declares(unsigned module, const std::string& name) const {
  const auto is_called_so = [&](const auto& each) { return each.name == name; };
  return std::ranges::any_of(inputs_[module].module.variables, is_called_so) ||
         std::ranges::any_of(inputs_[module].module.functions, is_called_so);
}

unsigned Linkage::number_of(const ptx::Variable& variable) const {
  const auto found = numbers_.find(&variable);
  if (found == numbers_.end()) throw Uncovered("the variable `" + variable.name + "`");
  return found->second;
}

std::set<unsigned> Linkage::shared_reached_by(unsigned function) const {
  std::set<unsigned> shared;
  std::set<unsigned> seen;
  for (std::vector<unsigned> waiting = {function}; !waiting.empty();) {
    const unsigned number = waiting.back();
    waiting.pop_back();
    if (!seen.insert(number).second) continue;
    const Function& caller = functions[number];
    shared.insert(caller.shared.begin(), caller.shared.end());
    waiting.insert(waiting.end(), caller.callees.begin(), caller.callees.end());
    for (unsigned other = 0; caller.calls_by_pointer && other < functions.size(); ++other) {
      if (functions[other].has_address_taken) waiting.push_back(other);
    }
  }
  shared.erase(kDynamicShared);
  return shared;
}

bool Linkage::is_users(const std::string& file) {
  const auto [known, is_new] = users_files_.try_emplace(file);
  if (is_new) known->second = !options_.is_users_file || options_.is_users_file(file);
  return known->second;
}

Linkage::Site Linkage::site_of(unsigned module, const std::vector<ptx::SourcePosition>& positions,
                               unsigned line) {
  const Input& from = inputs_[module];
  Site site{from.file, line};
  // A kernel that lies wholly in a library gets its outermost line.
  for (const ptx::SourcePosition& position : positions) {
    const auto file = from.module.files.find(position.file);
    if (file == from.module.files.end() || position.line == 0) continue;
    site = {file->second, position.line};
    if (is_users(site.file)) break;
  }
  return site;
}

unsigned Linkage::add_site(unsigned module, const std::vector<ptx::SourcePosition>& positions,
                           unsigned line) {
  sites.push_back(site_of(module, positions, line));
  return sites.size() - 1;
}

}  // namespace sil::emulator::translation
