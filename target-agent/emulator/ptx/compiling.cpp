#include "target-agent/emulator/ptx/compiling.h"

namespace sil::emulator::translation {
namespace {

// More C++ than this would take longer to optimise well than it is likely to run.
constexpr std::size_t kMostWellOptimisedBytes = std::size_t{128} << 10;

}  // namespace

std::vector<std::string> processor_arguments() {
#ifdef __x86_64__
  // Without it, each fused multiply-add is a call of the C library.
  if (__builtin_cpu_supports("fma")) return {"-mfma"};
#endif
  return {};
}

std::vector<std::string> compiler_arguments(std::size_t bytes,
                                            const std::filesystem::path& headers) {
  std::vector<std::string> all = processor_arguments();
  all.insert(all.end(),
             {"-std=gnu++17", bytes <= kMostWellOptimisedBytes ? "-O2" : "-O1", "-w", "-fPIC",
              "-fno-plt", "-fno-exceptions", "-fno-strict-aliasing", "-fwrapv", "-fno-math-errno",
              "-ffp-contract=off", "-fstack-clash-protection", "-fmax-errors=10", "-I", headers,
              "-I", headers.parent_path() / "include"});
  return all;
}

}  // namespace sil::emulator::translation
