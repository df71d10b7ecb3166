#include "host/target/run.h"

#include <algorithm>

#include "proto/wire/poison.h"
#include "proto/wire/tools.h"

namespace sil::target {

const char* name_of(Tool tool) { return wire::name_of(static_cast<v1::Tool>(tool)); }

std::uint8_t Run::leftover_poison() const { return wire::leftover_poison(poison); }

const Fault* RunResult::certain_fault() const {
  const auto found = std::ranges::find(faults, false, &Fault::is_tentative);
  return found == faults.end() ? nullptr : &*found;
}

}  // namespace sil::target
