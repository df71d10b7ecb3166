#pragma once

#include <vector>

#include "target-agent/emulator/memory/memory.h"
#include "target-agent/emulator/memory/shared_memory.h"
#include "target-agent/emulator/memory/static_memory.h"

namespace sil::emulator {

// Everything that an address in device code can be traced to.
struct AddressSpace {
  Memory memory;
  SharedMemory shared;
  StaticMemory statics;
  // The running kernel can reach `statics`, because one compiler has built it together with host
  // code.
  bool has_hosts_variables = true;
  // The arrays that an entry gets in host memory, out of a kernel's reach.
  std::vector<Region> host_arguments;
};

}  // namespace sil::emulator
