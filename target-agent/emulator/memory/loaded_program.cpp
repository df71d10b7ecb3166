#include "target-agent/emulator/memory/loaded_program.h"

#include <algorithm>

namespace sil::emulator {
namespace {

using silpil_cpu::PtxVariable;

// Separate compilation may keep the one copy of a template's instance in another module.
template <class Named>
const Named* find_named(silpil_cpu::Listed<Named> all, unsigned module, std::string_view symbol) {
  const Named* found = nullptr;
  for (const Named& each : all) {
    if (each.symbol == symbol && (found == nullptr || each.module == module)) found = &each;
  }
  return found;
}

}  // namespace

LoadedProgram::LoadedProgram(const silpil_cpu::PtxProgram& program, AddressSpace& space)
    : description(program), space_(space) {
  for (unsigned number = 0; number < program.variables.count; ++number) {
    const PtxVariable& variable = program.variables.first[number];
    if (variable.space == PtxVariable::kDynamicShared) {
      dynamic_ = number;
      program.addresses[number] = reinterpret_cast<std::uintptr_t>(space.shared.dynamic_address());
    }
    if (variable.space < PtxVariable::kGlobal) continue;
    const ElementType type{Scalar::u8, variable.element_bytes};
    worker::HostArray& array = storage_.emplace_back();
    const std::span<std::byte> bytes = array.place(variable.name, type, variable.bytes, {});
    const bool is_constant = variable.space == PtxVariable::kConstant;
    space.memory.adopt_argument(
        {bytes, variable.name, type, is_constant ? Region::Kind::kInput : Region::Kind::kGlobal},
        variable.space == PtxVariable::kManaged ? Space::kManaged : Space::kDevice, array);
    program.addresses[number] = reinterpret_cast<std::uintptr_t>(bytes.data());
  }
  initialize();
}

LoadedProgram::~LoadedProgram() {
  for (const worker::HostArray& array : storage_) space_.memory.release(array.bytes().data());
}

void LoadedProgram::initialize() {
  for (const worker::HostArray& array : storage_) std::ranges::fill(array.bytes(), std::byte{0});
  description.initialize();
}

void LoadedProgram::name_kernel(const void* in_host, unsigned module, std::string_view symbol) {
  if (const auto* found = find_named(description.kernels, module, symbol))
    kernels_[in_host] = found;
}

void LoadedProgram::name_variable(const void* in_host, unsigned module, std::string_view symbol) {
  variables_[in_host] = find_variable(module, symbol);
}

std::span<std::byte> LoadedProgram::find_variable(unsigned module, std::string_view symbol) const {
  const PtxVariable* found = find_named(description.variables, module, symbol);
  if (found == nullptr) return {};
  return {reinterpret_cast<std::byte*>(description.addresses[found - description.variables.first]),
          found->bytes};
}

const silpil_cpu::PtxKernel* LoadedProgram::kernel(const void* in_host) const {
  const auto found = kernels_.find(in_host);
  return found == kernels_.end() ? nullptr : found->second;
}

std::span<std::byte> LoadedProgram::variable(const void* in_host) const {
  const auto found = variables_.find(in_host);
  return found == variables_.end() ? std::span<std::byte>() : found->second;
}

std::vector<SharedMemory::Variable*> LoadedProgram::shared_of(const silpil_cpu::PtxKernel& kernel) {
  std::vector<SharedMemory::Variable*> all;
  for (const unsigned number : kernel.shared) {
    SharedMemory::Variable*& made = shared_[number];
    if (made == nullptr) {
      const PtxVariable& variable = description.variables.first[number];
      made = &space_.shared.declare(variable.name, variable.bytes, variable.element_bytes, true);
      description.addresses[number] =
          reinterpret_cast<std::uintptr_t>(made->storage.bytes().data());
    }
    all.push_back(made);
  }
  return all;
}

std::size_t LoadedProgram::shared_bytes_of(const silpil_cpu::PtxKernel& kernel) const {
  std::size_t bytes = 0;
  for (const unsigned number : kernel.shared) bytes += description.variables.first[number].bytes;
  return bytes;
}

unsigned LoadedProgram::to_shared_space(const silpil_cpu::PtxKernel& kernel,
                                        silpil_cpu::Address address) const {
  const auto in_window_of = [&](unsigned number) -> unsigned {
    const silpil_cpu::Address offset = address - description.addresses[number];
    const bool is_near = offset + silpil_cpu::kWindowBytes / 2 < silpil_cpu::kWindowBytes;
    return is_near ? silpil_cpu::shared_space_address(number) + offset : 0;
  };
  for (const unsigned number : kernel.shared) {
    if (const unsigned found = in_window_of(number)) return found;
  }
  return in_window_of(dynamic_);
}

}  // namespace sil::emulator
