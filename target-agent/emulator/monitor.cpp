#include "target-agent/emulator/monitor.h"

#include <fmt/core.h>

#include <cstring>

#include "target-agent/emulator/device.h"
#include "target-agent/emulator/grid.h"
#include "target-agent/emulator/source_lines.h"
#include "target-agent/worker/placement.h"

namespace sil::emulator {
namespace {

const char* verb_of(Mode mode) {
  if (mode >= Mode::kExchange) return "atomically updated";
  return writes(mode) ? "wrote" : "read";
}

// Adds the line of `code` to `fault`, and returns " at file.cu:12", or nothing if it is unknown.
std::string cite(v1::Fault& fault, const void* code) {
  const silpil_cpu::Site site = source_line_of(code);
  add_line(fault, site);
  return site.file == nullptr ? "" : " at " + text_of(site);
}

v1::Fault fault_in(const Region& region, v1::Fault::Kind kind) {
  return wire::make_fault(kind, "", region.is_argument ? region.name : "");
}

v1::Fault beyond(const Region& region, const void* address, Mode mode) {
  const auto offset = static_cast<std::ptrdiff_t>(
      region.holds(address) ? region.bytes.size() : region.offset_of(address));
  v1::Fault fault =
      worker::out_of_bounds(region.name, region.type, region.bytes.size(), offset, verb_of(mode));
  if (!region.is_argument) fault.clear_argument();
  return fault;
}

// For an address in no region. Null if it is nowhere near one.
const Region* nearest_region(const Device& state, const void* address) {
  for (const Region* region : {state.shared.guarding(address), state.memory.guarding(address),
                               state.statics.preceding(address)}) {
    if (region != nullptr) return region;
  }
  return nullptr;
}

v1::Fault explain_stray(const Device& state, const void* address, Mode mode) {
  if (const Region* freed = state.memory.find_freed(address)) {
    return wire::make_fault(
        v1::Fault::OUT_OF_BOUNDS,
        fmt::format("{} {} after it was freed", verb_of(mode), freed->element_at(address)));
  }
  for (const Region& array : state.host_arguments) {
    if (!array.holds(address)) continue;
    v1::Fault fault = cuda_fault(
        cudaErrorIllegalAddress,
        fmt::format("{} {}, which is in host memory", verb_of(mode), array.element_at(address)));
    fault.set_argument(array.name);
    return fault;
  }
  if (const Region* region = nearest_region(state, address)) return beyond(*region, address, mode);
  return cuda_fault(cudaErrorIllegalAddress,
                    fmt::format("{} {}, which is not device memory", verb_of(mode), address));
}

bool any_set(const std::uint8_t* flags, std::size_t count) {
  if (count != sizeof(std::uint32_t)) return std::memchr(flags, 1, count) != nullptr;
  std::uint32_t word = 0;
  std::memcpy(&word, flags, sizeof word);
  return word != 0;
}

}  // namespace

Monitor::Monitor(Grid& grid)
    : grid_(grid), races_([this](const Race& race) { report_race(race); }) {
  const silpil_cpu::KernelCall& call = grid.launch().call;
  parameters_.bytes = {static_cast<std::byte*>(const_cast<void*>(call.closure)),
                       call.closure_bytes};
  parameters_.kind = heap_.kind = Region::Kind::kUnchecked;
  recent_.fill(&parameters_);
}

void Monitor::check(const void* address, std::size_t bytes, Mode mode, const void* code) {
  if (is_local(address)) return;
  Region*& recent = recent_for(code);
  if (!recent->holds(address, bytes)) recent = &locate(address, bytes, mode, code);
  if (!is_ignored(*recent, mode))
    follow(*recent, static_cast<const std::byte*>(address), bytes, mode, code);
}

Region* Monitor::find(const void* address) {
  Device& state = device();
  if (parameters_.holds(address)) return &parameters_;
  if (Region* region = state.shared.region_at(address)) return region;
  if (Region* region = state.memory.region_at(address)) return region;
  if (heap_.bytes = state.memory.heap_block_at(address); !heap_.bytes.empty()) return &heap_;
  return state.statics.region_at(address);
}

Region& Monitor::locate(const void* address, std::size_t bytes, Mode mode, const void* code) {
  Region* region = find(address);
  if (region != nullptr &&
      (region->holds(address, bytes) || region->kind == Region::Kind::kUnchecked))
    return *region;
  v1::Fault fault =
      region != nullptr ? beyond(*region, address, mode) : explain_stray(device(), address, mode);
  const std::string place = cite(fault, code);
  fault.mutable_message()->append(", in " + grid_.describe_thread() + place);
  grid_.fail(std::move(fault));
}

void Monitor::follow(Region& region, const std::byte* address, std::size_t bytes, Mode mode,
                     const void* code) {
  // Not before a read: the hooks of a structure's copy both come before it.
  if (writes(mode)) races_.settle();
  if (!region.unset.empty()) {
    std::uint8_t* flags = &region.unset[region.offset_of(address)];
    if (any_set(flags, bytes)) {
      if (mode == Mode::kAtomic ? !found_unset_ : !writes(mode) && !suspects_unset_)
        report_unset(region, address + (std::find(flags, flags + bytes, 1) - flags), mode, code);
      if (writes(mode)) std::memset(flags, 0, bytes);
    }
  }
  last_code_ = code;
  if (!found_race_) races_.check(region, address, bytes, mode, code);
}

// Correct code may load a value and never use it, but an atomic's result depends on what it found.
void Monitor::report_unset(const Region& region, const std::byte* address, Mode mode,
                           const void* code) {
  // Code without hooks, such as the math library, may have written it.
  if (*address != std::byte{region.poison}) return;
  const bool certain = mode == Mode::kAtomic;
  (certain ? found_unset_ : suspects_unset_) = true;
  v1::Fault fault = fault_in(region, v1::Fault::UNINITIALIZED);
  const std::string place = cite(fault, code);
  fault.set_message(fmt::format("{} {} {}{}, which nothing had written", grid_.describe_thread(),
                                verb_of(mode), region.element_at(address), place));
  certain ? device().report(fault) : device().suspect(fault);
}

void Monitor::report_race(const Race& race) {
  if (std::exchange(race.certain ? found_race_ : suspects_race_, true)) return;
  v1::Fault fault = fault_in(*race.region, v1::Fault::RACE);
  const auto describe = [&](const Access& access, const std::string& object) {
    return fmt::format("{} {} {}{}", grid_.describe_thread(access.thread), verb_of(access.mode()),
                       object, cite(fault, access.code_near(last_code_)));
  };
  const std::string first = describe(race.earlier, race.region->element_at(race.address));
  const std::string second = describe(race.later, "it");
  fault.set_message(fmt::format("in {}, {}, and {}, with nothing to order the two",
                                grid_.launch().call.name, first, second));
  race.certain ? device().report(fault) : device().suspect(fault);
}

void Monitor::reject_misaligned(const void* address, std::size_t alignment, const void* code) {
  if (is_local(address)) return;
  const Region* region = find(address);
  // A stray pointer is better explained by the access that follows.
  if (region == nullptr || region->kind == Region::Kind::kUnchecked) return;
  v1::Fault fault = fault_in(*region, v1::Fault::CUDA_ERROR);
  const std::string place = cite(fault, code);
  fault.MergeFrom(cuda_fault(
      cudaErrorMisalignedAddress,
      fmt::format("{} accessed {}{} as a type that needs {}-byte alignment, and is {} bytes off",
                  grid_.describe_thread(), region->element_at(address), place, alignment,
                  reinterpret_cast<std::uintptr_t>(address) % alignment)));
  grid_.fail(std::move(fault));
}

}  // namespace sil::emulator
