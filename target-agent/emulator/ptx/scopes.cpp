#include "target-agent/emulator/ptx/scopes.h"

#include <fmt/core.h>

#include <charconv>

#include "common/os/mapping.h"
#include "target-agent/emulator/include/silpil_cpu/ptx/program.h"
#include "target-agent/emulator/limits.h"

namespace sil::emulator::translation {
namespace {

// An index that leaves a local array by less than this meets no other.
constexpr std::uint64_t kLocalGap = 256;
constexpr std::string_view kComponents = "xyzw";

std::optional<std::string> special_register(const std::string& name, const Linkage& linkage) {
  const std::map<std::string, std::string> vectors = {{"%tid", "thread.index"},
                                                      {"%ntid", "thread.block_size"},
                                                      {"%ctaid", "thread.block_index"},
                                                      {"%nctaid", "gridDim"}};
  const std::size_t dot = name.find('.');
  if (const auto vector = vectors.find(name.substr(0, dot)); vector != vectors.end()) {
    if (dot + 2 != name.size() || name.back() < 'x' || name.back() > 'z') return std::nullopt;
    return vector->second + name.substr(dot);
  }
  // The driver passes the address of the grid's barrier in two of the environment's registers.
  const std::string barrier =
      fmt::format("(launch_is_cooperative() ? addresses[{}] : 0)", linkage.grid_barrier());
  const std::map<std::string, std::string> scalars = {
      {"%laneid", "lane_index()"},
      {"%warpid", "(rank_of(thread.index, blockDim) / 32)"},
      {"%nwarpid", std::to_string(GpuLimits().threads_of_processor / kWarpSize)},
      {"%smid", fmt::format("(rank_of(blockIdx, gridDim) % {})", kProcessors)},
      {"%nsmid", std::to_string(kProcessors)},
      {"%lanemask_eq", "(1U << lane_index())"},
      {"%lanemask_lt", "~(~0U << lane_index())"},
      {"%lanemask_le", "~(~1U << lane_index())"},
      {"%lanemask_ge", "(~0U << lane_index())"},
      {"%lanemask_gt", "(~1U << lane_index())"},
      {"%clock", "clock_ticks()"},
      {"%clock64", "clock_ticks()"},
      {"%globaltimer", "clock_ticks()"},
      {"%globaltimer_lo", "clock_ticks()"},
      {"%dynamic_smem_size", "dynamic_shared_bytes()"},
      {"%envreg1", fmt::format("({} >> 32)", barrier)},
      {"%envreg2", barrier}};
  const auto scalar = scalars.find(name);
  return scalar == scalars.end() ? std::nullopt : std::optional(scalar->second);
}

bool is_other_special_register(std::string_view name) {
  constexpr std::string_view kStarts[] = {
      "%envreg",  "%pm",       "%gridid",          "%clock",     "%globaltimer",   "%total_smem",
      "%cluster", "%ncluster", "%is_explicit_clu", "%aggr_smem", "%reserved_smem", "%current_graph",
      "%tid",     "%ntid",     "%ctaid",           "%nctaid"};
  return std::ranges::any_of(kStarts, [&](auto start) { return name.starts_with(start); });
}

bool takes_address_of(const ptx::Function& function, const std::string& name) {
  return std::ranges::any_of(function.body, [&](const ptx::Statement& statement) {
    const auto* instruction = std::get_if<ptx::Instruction>(&statement.what);
    return instruction != nullptr && instruction->operands.size() == 2 &&
           instruction->operands[1].kind == ptx::Operand::Kind::name &&
           instruction->operands[1].name == name;
  });
}

}  // namespace

Scopes::Scopes(Linkage& of_program, unsigned number)
    : linkage(of_program), function(of_program.functions[number]), scopes_(1) {
  find_labels();
  declare_parameters();
}

// A jump may come before its label.
void Scopes::find_labels() {
  std::size_t scope = 0;
  std::string last;
  for (const auto& [span, what] : function.defined->body) {
    if (std::holds_alternative<ptx::ScopeBegin>(what)) {
      scopes_.push_back({.outer = scope});
      scope = scopes_.size() - 1;
    } else if (std::holds_alternative<ptx::ScopeEnd>(what)) {
      scope = scopes_[scope].outer;
    } else if (const auto* label = std::get_if<ptx::Label>(&what)) {
      last = label->name;
      if (!scopes_[scope].labels.try_emplace(last, fmt::format("at{}", span.begin)).second)
        throw Malformed(fmt::format("the label `{}` is defined twice", last));
    } else if (const auto* directive = std::get_if<ptx::Directive>(&what)) {
      if (directive->name == "branchtargets") scopes_[scope].targets[last] = directive->targets;
    }
  }
}

void Scopes::declare_parameters() {
  const ptx::Function& defined = *function.defined;
  std::vector<const ptx::Variable*> all;
  all.reserve(defined.results.size() + defined.parameters.size());
  for (const ptx::Variable& result : defined.results) all.push_back(&result);
  for (const ptx::Variable& parameter : defined.parameters) all.push_back(&parameter);
  std::uint64_t offset = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const ptx::Variable& variable = *all[i];
    const bool is_result = i < defined.results.size();
    std::string address = fmt::format("u64(io[{}])", i);
    if (defined.is_kernel) {
      offset = os::round_up(offset, alignment_of(variable));
      address = fmt::format("(u64(io[0]) + {})", offset);
      offset += size_of(variable);
    } else if (variable.space == "reg") {
      declare(variable);
      const Meaning own = resolve(variable.name);
      const std::string given = fmt::format("*({}*){}", own.type.storage(), address);
      (is_result ? epilogue_ : copies_in_) +=
          fmt::format("{} = {};\n", is_result ? given : own.text, is_result ? own.text : given);
      continue;
    } else if (!is_result && takes_address_of(defined, variable.name)) {
      // Such an address is of the local space.
      const std::string copy = add_local_array(variable);
      copies_in_ += fmt::format("__builtin_memcpy((void*){}, (void*){}, {});\n", copy, address,
                                size_of(variable));
      address = copy;
    }
    scopes_[0].names[variable.name] = {&variable, address};
  }
}

std::string Scopes::add_local_array(const ptx::Variable& variable) {
  local_alignment_ = std::max(local_alignment_, alignment_of(variable));
  const std::uint64_t offset = os::round_up(local_bytes_ + kLocalGap, local_alignment_);
  local_bytes_ = offset + size_of(variable);
  if (local_bytes_ > kStackBytes) throw Malformed("a thread has at most 512 KiB of local memory");
  local_arrays_ += fmt::format("{{{}, {}}}, ", offset, size_of(variable));
  ++local_count_;
  return fmt::format("u64(locals + {})", offset);
}

void Scopes::open() { current_ = ++opened_; }

void Scopes::close() { current_ = scopes_[current_].outer; }

void Scopes::declare(const ptx::Variable& variable) {
  std::string text = fmt::format("v{}_", declared_++);
  if (variable.space == "local") text = add_local_array(variable);
  if (variable.space == "param") {
    if (size_of(variable) > kStackBytes) throw Malformed("the parameter is too large");
    buffers_ +=
        fmt::format("alignas({}) u8 {}[{}];\n", alignment_of(variable), text, size_of(variable));
    text = fmt::format("u64({})", text);
  }
  Scope& scope = scopes_[current_];
  (variable.range ? scope.ranges : scope.names)[variable.name] = {&variable, text};
}

std::optional<Scopes::Declared> Scopes::find(const std::string& name) const {
  for (std::size_t at = current_;; at = scopes_[at].outer) {
    const Scope& scope = scopes_[at];
    if (const auto found = scope.names.find(name); found != scope.names.end()) return found->second;
    const std::size_t digits = name.find_last_not_of("0123456789") + 1;
    for (std::size_t split = digits; split < name.size(); ++split) {
      const auto found = scope.ranges.find(name.substr(0, split));
      std::uint64_t index = UINT64_MAX;
      std::from_chars(&name[split], name.data() + name.size(), index);
      if (found != scope.ranges.end() && index < *found->second.variable->range &&
          found->second.variable->space == "reg")
        return Declared{found->second.variable, found->second.text + std::to_string(index)};
    }
    if (at == 0) return std::nullopt;
  }
}

Meaning Scopes::use_register(const Declared& declared, const std::string& suffix) {
  const unsigned lanes = declared.variable->lanes;
  const bool is_component = suffix.size() == 1 && kComponents.find(suffix) < lanes;
  if (lanes == 1 ? !suffix.empty() : !is_component) throw Uncovered();
  const Type type = type_of(*declared.variable);
  const Type bits = {type.name, type.kind == 'p' ? 'p' : 'u', type.bits};
  registers_[declared.text + suffix] = bits.storage();
  return {Meaning::Kind::a_register, declared.text + suffix, "", bits};
}

Meaning Scopes::use_variable(unsigned number) {
  if (!linkage.is_shared(number))
    return {Meaning::Kind::address, fmt::format("addresses[{}]", number), "global"};
  function.shared.insert(number);
  return {Meaning::Kind::address, fmt::format("{}U", silpil_cpu::shared_space_address(number)),
          "shared"};
}

Meaning Scopes::resolve(const std::string& name) {
  const std::size_t dot = std::min(name.find('.'), name.size());
  if (const auto declared = find(name.substr(0, dot))) {
    const std::string& space = declared->variable->space;
    if (space == "reg") return use_register(*declared, name.substr(std::min(dot + 1, name.size())));
    if (space == "local" || space == "param")
      return {Meaning::Kind::address, declared->text, space};
    return use_variable(linkage.number_of(*declared->variable));
  }
  if (const auto number = linkage.find_variable(function.module, name))
    return use_variable(*number);
  if (const auto number = linkage.find_function(function.module, name)) {
    linkage.functions[*number].has_address_taken = true;
    return {Meaning::Kind::address, fmt::format("u64(&function{})", *number)};
  }
  if (const auto text = special_register(name, linkage))
    return {Meaning::Kind::special_register, *text};
  if (is_other_special_register(name)) throw Uncovered(fmt::format("PTX's register `{}`", name));
  if (linkage.declares(function.module, name))
    throw Uncovered(fmt::format("`{}`, which no source defines", name));
  throw Malformed(fmt::format("`{}` is not declared", name));
}

std::vector<std::string> Scopes::components_of(const std::string& name) const {
  std::vector<std::string> components;
  const auto declared = find(name);
  if (!declared || declared->variable->lanes == 1 || declared->variable->space != "reg") return {};
  for (const char component : kComponents.substr(0, declared->variable->lanes))
    components.push_back(fmt::format("{}.{}", name, component));
  return components;
}

std::string Scopes::label(const std::string& name) const {
  for (std::size_t at = current_;; at = scopes_[at].outer) {
    if (scopes_[at].labels.contains(name)) return scopes_[at].labels.at(name);
    if (at == 0) throw Malformed(fmt::format("there is no label `{}`", name));
  }
}

const std::vector<std::string>& Scopes::targets(const std::string& name) const {
  for (std::size_t at = current_;; at = scopes_[at].outer) {
    if (scopes_[at].targets.contains(name)) return scopes_[at].targets.at(name);
    if (at == 0) throw Malformed(fmt::format("there is no list of labels `{}`", name));
  }
}

std::string Scopes::prologue() const {
  std::string text = "bool carry = false, ignored;\n" + buffers_;
  for (const auto& [name, type] : registers_) text += fmt::format("{} {} = 0;\n", type, name);
  if (local_count_ > 0) {
    text += fmt::format(
        "alignas({}) u8 locals[{}];\nstatic const LocalArray arrays[] = {{{}}};\n"
        "const OpenFrame frame(thread, locals, {{arrays, {}}});\n",
        local_alignment_, local_bytes_ + kLocalGap, local_arrays_, local_count_);
  }
  return text + copies_in_;
}

}  // namespace sil::emulator::translation
