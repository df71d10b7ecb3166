#include "target-agent/build/ptx_stretches.h"

#include <algorithm>
#include <bit>

namespace sil::build {
namespace {

template <class Visit>
void for_each_instruction(const ptx::Function& function, const Visit& visit) {
  for (const ptx::Statement& statement : function.body) {
    if (const auto* instruction = std::get_if<ptx::Instruction>(&statement.what))
      visit(statement, *instruction);
  }
}

bool has_lockstep_code(const ptx::Module& module) {
  bool has_any = false;
  for (const ptx::Function& function : module.functions) {
    for_each_instruction(function, [&](const auto&, const ptx::Instruction& instruction) {
      has_any |= suggests_lockstep(instruction);
    });
  }
  return has_any;
}

// The copies that unrolling makes of one store are not two stores.
bool are_of_same_source(const ptx::Statement& a, const ptx::Statement& b) {
  const auto& positions = std::get<ptx::Instruction>(a.what).positions;
  return !positions.empty() && positions[0].line != 0 &&
         positions == std::get<ptx::Instruction>(b.what).positions;
}

}  // namespace

References::References(const ptx::Module& module) {
  for (const ptx::Function& function : module.functions) {
    const ptx::Function*& known = functions_[function.name];
    if (known == nullptr || function.body_span) known = &function;
    names_in_[function.name];
  }
  for (const ptx::Variable& variable : module.variables) names_in_[variable.name];
  for (const auto& [alias, function] : module.aliases) names_in_[alias].insert(function);
  const auto add = [&](const std::string& user, const ptx::Operand& operand) {
    for_each_name(operand, [&](const std::string& name) {
      if (name.starts_with('%') || !names_in_.contains(name)) return;
      names_in_[user].insert(name);
      named_.insert(name);
    });
  };
  for (const ptx::Variable& variable : module.variables) {
    for (const ptx::InitialValue& initial : variable.initial) add(variable.name, initial.value);
  }
  for (const ptx::Function& function : module.functions) {
    for_each_instruction(function, [&](const auto&, const ptx::Instruction& instruction) {
      for (const ptx::Operand& operand : instruction.operands) add(function.name, operand);
    });
  }
}

std::set<std::string> References::reached_from(const std::string& name) const {
  std::set<std::string> reached;
  for (std::vector<std::string> open = {name}; !open.empty();) {
    const auto next = names_in_.find(open.back());
    open.pop_back();
    if (next != names_in_.end() && reached.insert(next->first).second)
      open.insert(open.end(), next->second.begin(), next->second.end());
  }
  return reached;
}

const ptx::Function* References::definition_of(const std::string& name) const {
  const auto found = functions_.find(name);
  return found != functions_.end() && found->second->body_span ? found->second : nullptr;
}

bool References::is_foreign(const std::string& name) const {
  static const std::set<std::string> kOfCuda = {"vprintf", "__assertfail", "malloc", "free"};
  return functions_.contains(name) && definition_of(name) == nullptr && !kOfCuda.contains(name);
}

Stretches::Stretches(const ptx::Module& module, const References& references,
                     const ptx::Function& function, bool are_parameters_apart)
    : function_(function), steps_(function.body.size()) {
  const Origins origins(module, function, are_parameters_apart);
  const Indices indices(function);
  std::optional<bool> has_lockstep;
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    Step& step = steps_[i];
    step.instruction = std::get_if<ptx::Instruction>(&function.body[i].what);
    if (step.instruction == nullptr) continue;
    const std::string& opcode = step.instruction->opcode;
    step.meeting = meeting_at(*step.instruction);
    step.suggests_lockstep = suggests_lockstep(*step.instruction);
    step.falls_through = step.instruction->guard || (opcode != "bra" && opcode != "brx" &&
                                                     opcode != "ret" && opcode != "exit");
    if (const auto use = memory_use_of(*step.instruction))
      step.uses.push_back(
          {&function.body[i], *use, origins.of(*use->address), indices.of(*use->address)});
    if (opcode == "call") follow_call(references, step);
    if (opcode == "ret" && !function.is_kernel) step.is_opaque = true;
    if (!step.is_opaque) continue;
    if (!has_lockstep) has_lockstep = has_lockstep_code(module);
    step.suggests_lockstep |= *has_lockstep;
  }
  resolve_branches();
}

// Inline assembly may use one label in many scopes.
void Stretches::resolve_branches() {
  std::vector<std::size_t> parents = {0};
  std::vector<std::size_t> scope_of(steps_.size());
  std::map<std::pair<std::size_t, std::string>, std::size_t> labels;
  for (std::size_t i = 0, scope = 0; i < steps_.size(); ++i) {
    const auto& what = function_.body[i].what;
    if (std::holds_alternative<ptx::ScopeBegin>(what)) {
      parents.push_back(scope);
      scope = parents.size() - 1;
    }
    if (std::holds_alternative<ptx::ScopeEnd>(what)) scope = parents[scope];
    if (const auto* label = std::get_if<ptx::Label>(&what)) labels[{scope, label->name}] = i;
    scope_of[i] = scope;
  }
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const ptx::Instruction* instruction = steps_[i].instruction;
    if (instruction == nullptr || instruction->operands.empty()) continue;
    if (instruction->opcode == "brx") {
      for (const auto& [name, index] : labels) steps_[i].targets.push_back(index);
    }
    for (std::size_t scope = scope_of[i]; instruction->opcode == "bra"; scope = parents[scope]) {
      const auto found = labels.find({scope, instruction->operands[0].name});
      if (found != labels.end()) steps_[i].targets = {found->second};
      if (found != labels.end() || scope == 0) break;
    }
  }
}

void Stretches::follow_call(const References& references, Step& step) const {
  const std::vector<ptx::Operand>& operands = step.instruction->operands;
  const auto callee = std::ranges::find(operands, ptx::Operand::Kind::name, &ptx::Operand::kind);
  if (callee == operands.end()) return;
  const std::set<std::string> reached = references.reached_from(callee->name);
  // A call through a pointer names a register.
  step.is_opaque = reached.empty();
  for (const std::string& name : reached) {
    step.is_opaque |= references.is_foreign(name);
    const ptx::Function* function = references.definition_of(name);
    if (function == nullptr || function == &function_) continue;
    for_each_instruction(*function, [&](const ptx::Statement& statement, const auto& instruction) {
      step.suggests_lockstep |= suggests_lockstep(instruction);
      if (const auto use = memory_use_of(instruction))
        step.uses.push_back({&statement, *use, Origins::kAny});
    });
  }
}

Stretch Stretches::from(std::size_t first, bool of_lanes, bool is_partial) const {
  Stretch stretch;
  std::vector<const Use*> uses;
  std::vector<bool> is_seen(steps_.size());
  for (std::vector<std::size_t> open = {first}; !open.empty();) {
    const std::size_t index = open.back();
    open.pop_back();
    if (index >= steps_.size() || is_seen[index]) continue;
    is_seen[index] = true;
    const Step& step = steps_[index];
    for (const Use& use : step.uses) uses.push_back(&use);
    stretch.may_conflict |= step.is_opaque;
    stretch.suggests_lockstep |= step.suggests_lockstep;
    const bool ends = step.meeting > (of_lanes ? Meeting::none : Meeting::of_lanes);
    if (ends && !step.instruction->guard) continue;
    open.insert(open.end(), step.targets.begin(), step.targets.end());
    if (step.falls_through) open.push_back(index + 1);
  }
  find_conflicts(uses, true, is_partial, stretch);
  if (stretch.writes.empty() && stretch.reads.empty()) find_conflicts(uses, false, false, stretch);
  return stretch;
}

bool Stretches::leaves_kernel(std::size_t index) const {
  const ptx::Instruction* instruction = steps_[index].instruction;
  if (instruction->opcode == "bra" && !steps_[index].targets.empty()) {
    const auto next =
        std::find_if(steps_.begin() + static_cast<std::ptrdiff_t>(steps_[index].targets[0]),
                     steps_.end(), [](const Step& step) { return step.instruction != nullptr; });
    if (next == steps_.end() || next->instruction->guard) return false;
    instruction = next->instruction;
  }
  return instruction->opcode == "exit" || (instruction->opcode == "ret" && function_.is_kernel);
}

void Stretches::find_conflicts(const std::vector<const Use*>& uses, bool in_shared, bool is_partial,
                               Stretch& stretch) {
  using Kind = MemoryUse::Kind;
  using Space = MemoryUse::Space;
  std::vector<const Use*> there;
  std::ranges::copy_if(uses, std::back_inserter(there), [&](const Use* each) {
    return each->use.space != (in_shared ? Space::global : Space::shared);
  });
  if (in_shared && std::ranges::count(there, Space::shared,
                                      [](const Use* each) { return each->use.space; }) == 0)
    return;
  std::map<Kind, Origins::Set> arrays;
  Origins::Set conflicting = 0;
  // By array.
  std::map<int, const ptx::Statement*> first_writes;
  for (const Use* each : there) {
    arrays[each->use.kind] |= each->arrays;
    if (is_partial) conflicting |= each->arrays;
    for (Origins::Set left = each->use.kind == Kind::write ? each->arrays : 0; left != 0;
         left &= left - 1) {
      const int array = std::countr_zero(left);
      const auto [earlier, is_first] = first_writes.try_emplace(array, each->statement);
      if (!is_first && !are_of_same_source(*earlier->second, *each->statement))
        conflicting |= Origins::Set{1} << array;
    }
  }
  conflicting |= (arrays[Kind::write] & (arrays[Kind::read] | arrays[Kind::atomic])) |
                 (arrays[Kind::atomic] & arrays[Kind::read]);
  if (conflicting == 0) return;
  std::erase_if(there, [&](const Use* each) { return (each->arrays & conflicting) == 0; });
  stretch.is_elementwise = !in_shared && !stretch.may_conflict && are_elementwise(there);
  stretch.may_conflict = true;
  stretch.is_of_shared_memory = in_shared;
  for (const Use* each : there)
    (each->use.kind == Kind::read ? stretch.reads : stretch.writes).push_back(each->statement);
}

// An unrolled loop has one index after another, and is done with each once it has written there.
bool Stretches::are_elementwise(std::vector<const Use*> uses) {
  std::ranges::sort(uses, std::less<>(), &Use::statement);
  const Indices::Index* current = nullptr;
  bool has_written = true;
  for (const Use* each : uses) {
    if (!each->index) return false;
    if (current == nullptr || current->name != each->index->name) {
      if (!has_written) return false;
      current = &*each->index;
    }
    const std::int64_t element = std::abs(current->stride);
    const std::int64_t offset = each->index->constant - current->constant;
    if (offset < 0 || offset >= element) return false;
    has_written = each->use.kind == MemoryUse::Kind::write;
  }
  return has_written;
}

}  // namespace sil::build
