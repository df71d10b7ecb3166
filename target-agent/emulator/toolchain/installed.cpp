#include "common/os/files.h"
#include "target-agent/emulator/toolchain/cpu_toolchain.h"

namespace sil::build {

std::unique_ptr<Toolchain> make_cpu_toolchain() {
  return emulator::make_toolchain({host_compiler, os::installation_root() / "share/silpil/cuda"});
}

}  // namespace sil::build
