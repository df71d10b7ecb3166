#include "target-agent/build/ptx_indices.h"

#include <algorithm>
#include <span>

#include "target-agent/build/ptx_roles.h"

namespace sil::build {
namespace {

// Products of such numbers can't overflow.
constexpr std::int64_t kLargestStride = std::int64_t{1} << 30;

std::optional<std::int64_t> if_modest(std::int64_t number) {
  return number < -kLargestStride || number > kLargestStride ? std::nullopt : std::optional(number);
}

std::optional<std::int64_t> constant_in(const ptx::Operand& operand) {
  if (operand.kind != ptx::Operand::Kind::integer) return std::nullopt;
  return if_modest(static_cast<std::int64_t>(operand.value));
}

}  // namespace

Indices::Indices(const ptx::Function& function) : function_(function) {
  std::vector<const ptx::Instruction*> writers;
  for (const ptx::Statement& statement : function.body) {
    const auto* instruction = std::get_if<ptx::Instruction>(&statement.what);
    if (instruction == nullptr || instruction->operands.size() < 2 ||
        instruction->operands[0].kind == ptx::Operand::Kind::address)
      continue;
    writers.push_back(instruction);
    for_each_name(instruction->operands[0], [&](const std::string& name) {
      const auto [found, is_first] = registers_.try_emplace(name);
      found->second.only_writer = is_first ? instruction : nullptr;
    });
  }
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (const ptx::Instruction* writer : writers) {
      if (!std::ranges::all_of(std::span(writer->operands).subspan(1),
                               [&](const ptx::Operand& each) { return has_stride(each); }))
        continue;
      const Stride result = result_of(*writer);
      for_each_name(writer->operands[0], [&](const std::string& name) {
        Register& known = registers_[name];
        if (known.has_stride && (!known.stride || known.stride == result)) return;
        known.stride = known.has_stride ? std::nullopt : result;
        known.has_stride = has_changed = true;
      });
    }
  }
}

std::optional<Indices::Index> Indices::of(const ptx::Operand& address) const {
  const Stride stride = stride_of(address);
  const Stride constant = if_modest(static_cast<std::int64_t>(address.value));
  if (!stride || *stride == 0 || !constant) return std::nullopt;
  Index index{address.name, *constant, *stride};
  const ptx::Instruction* sum = only_writer_of(address);
  if (sum != nullptr && sum->opcode == "add" && sum->operands.size() == 3 &&
      is_parameter(sum->operands[1]))
    index.name = sum->operands[2].name;
  return index;
}

bool Indices::has_stride(const ptx::Operand& operand) const {
  const auto found = registers_.find(operand.name);
  return found == registers_.end() || found->second.has_stride;
}

Indices::Stride Indices::stride_of(const ptx::Operand& operand) const {
  if (!operand.elements.empty() || operand.name.starts_with("%lane") || operand.name == "%warpid")
    return std::nullopt;
  if (operand.name == "%tid.x") return 1;
  const auto found = registers_.find(operand.name);
  return found == registers_.end() ? Stride(0) : found->second.stride;
}

Indices::Stride Indices::product_of(const ptx::Operand& a, const ptx::Operand& b) const {
  const Stride stride = stride_of(a);
  if (stride == 0 && stride_of(b) == 0) return 0;
  const Stride factor = constant_in(b);
  return stride && factor ? if_modest(*stride * *factor) : std::nullopt;
}

Indices::Stride Indices::result_of(const ptx::Instruction& instruction) const {
  const std::string& opcode = instruction.opcode;
  const auto sources = std::span(instruction.operands).subspan(1);
  const auto sum = [](Stride a, Stride b, int sign) {
    return a && b ? if_modest(*a + sign * *b) : std::nullopt;
  };
  if (opcode == "atom" || opcode == "call" || instruction.has("local") ||
      (instruction.has("param") && !loads_parameter(instruction)))
    return std::nullopt;
  if (std::ranges::all_of(sources, [&](const ptx::Operand& each) { return stride_of(each) == 0; }))
    return 0;
  const auto is_of_wide_integers = [](const std::string& modifier) {
    return modifier != "hi" && !modifier.starts_with('f') && !modifier.ends_with("8");
  };
  if (!std::ranges::all_of(instruction.modifiers, is_of_wide_integers)) return std::nullopt;
  if (opcode == "mov" || opcode == "cvt" || opcode == "cvta") return stride_of(sources[0]);
  if (opcode == "mad" && sources.size() == 3)
    return sum(product_of(sources[0], sources[1]), stride_of(sources[2]), 1);
  if (sources.size() != 2) return std::nullopt;
  if (opcode == "add" || opcode == "sub")
    return sum(stride_of(sources[0]), stride_of(sources[1]), opcode == "add" ? 1 : -1);
  if (opcode == "mul") return product_of(sources[0], sources[1]);
  const Stride stride = stride_of(sources[0]);
  const Stride bits = constant_in(sources[1]);
  if (opcode != "shl" || !stride || !bits || *bits < 0 || *bits > 30) return std::nullopt;
  return if_modest(*stride * (std::int64_t{1} << *bits));
}

const ptx::Instruction* Indices::only_writer_of(const ptx::Operand& operand) const {
  const auto found = registers_.find(operand.name);
  return found == registers_.end() ? nullptr : found->second.only_writer;
}

bool Indices::loads_parameter(const ptx::Instruction& instruction) const {
  return function_.is_kernel && instruction.opcode == "ld" &&
         std::ranges::count(function_.parameters, instruction.operands[1].name,
                            &ptx::Variable::name) > 0;
}

bool Indices::is_parameter(const ptx::Operand& operand) const {
  const ptx::Instruction* writer = only_writer_of(operand);
  if (writer != nullptr && writer->opcode == "cvta") writer = only_writer_of(writer->operands[1]);
  return writer != nullptr && loads_parameter(*writer);
}

}  // namespace sil::build
