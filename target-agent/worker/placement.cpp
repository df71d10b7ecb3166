#include "target-agent/worker/placement.h"

#include <fmt/core.h>

#include "proto/wire/poison.h"
#include "target-agent/worker/backend.h"

namespace sil::worker {

std::size_t offset_in(std::size_t room, std::size_t bytes, ElementType type, const v1::Run& run) {
  if (run.placement() != v1::Run::BACK) return 0;
  const std::size_t alignment = std::max<std::size_t>(
      run.alignment() == 0 ? kMallocAlignment : run.alignment(), type.alignment());
  return (room - bytes) / alignment * alignment;
}

std::uint8_t leftover_poison(const v1::Run& run) { return wire::leftover_poison(run); }

std::uint8_t poison_for(v1::Argument::Role role, const v1::Run& run) {
  return role == v1::Argument::OUT ? run.poison() : leftover_poison(run);
}

std::byte canary_for(const v1::Run& run) { return static_cast<std::byte>(run.poison() ^ 0x01U); }

v1::Fault out_of_bounds(const std::string& name, ElementType type, std::size_t bytes,
                        std::ptrdiff_t offset, const std::string& verb) {
  const auto step = static_cast<std::ptrdiff_t>(type.bytes());
  const std::ptrdiff_t index = offset < 0 ? (offset - step + 1) / step : offset / step;
  return wire::make_fault(
      v1::Fault::OUT_OF_BOUNDS,
      fmt::format("{} {}[{}], {} of its {} elements", verb, name, index,
                  offset < 0 ? "before the start" : "past the end", bytes / step),
      name);
}

v1::Fault input_modified(const std::string& name, ElementType type, std::size_t offset) {
  return wire::make_fault(
      v1::Fault::INPUT_MODIFIED,
      fmt::format("changed {}[{}], but {} is an `in` array", name, offset / type.bytes(), name),
      name);
}

v1::Fault written_after_stream(const std::string& name) {
  return wire::make_fault(
      v1::Fault::RACE,
      fmt::format("{} was written after the given stream had finished, by work on the default "
                  "stream or on another that it does not wait for",
                  name),
      name);
}

}  // namespace sil::worker
