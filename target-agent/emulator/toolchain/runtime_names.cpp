#include "target-agent/emulator/toolchain/runtime_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "target-agent/build/reached_code.h"
#include "target-agent/emulator/toolchain/linking.h"

namespace sil::emulator {
namespace {

bool is_cudas(std::string_view name) {
  const auto has_prefix = [&](std::string_view prefix) {
    return name.starts_with(prefix) && name.size() > prefix.size() &&
           std::isupper(static_cast<unsigned char>(name[prefix.size()])) != 0;
  };
  return has_prefix("cu") || has_prefix("cuda") || has_prefix("__cuda") || has_prefix("nvtx") ||
         build::is_gpu_library(name);
}

// The worker reads only those parameters of these that both versions have.
constexpr std::string_view kAlikeInBothVersions[] = {
    "cudaCreateTextureObject_v2", "cudaEventElapsedTime_v2", "cuEventElapsedTime_v2",
    "cudaMemAdvise_v2", "cudaMemPrefetchAsync_v2"};

}  // namespace

void RuntimeNames::add(const build::Job& job, const std::string& object,
                       const std::string& registration) {
  std::istringstream lines(job.run({"nm", "--undefined-only", "--portability", object}));
  Arguments changes;
  for (std::string line; std::getline(lines, line);) {
    const std::string called = line.substr(0, line.find(' '));
    if (!is_cudas(called) || called.starts_with("__cudaRegisterLinkedBinary")) continue;
    if (called == "__cudaRegisterFatBinary") {
      changes.push_back(fmt::format("--redefine-sym={}={}", called, registration));
      continue;
    }
    std::string name = called;
    if (name.ends_with("_ptsz") || name.ends_with("_ptds")) {
      name.erase(name.rfind('_'));
      per_thread_ = true;
    }
    if (std::ranges::count(kAlikeInBothVersions, name) > 0) name.erase(name.rfind('_'));
    if (name != called) changes.push_back(fmt::format("--redefine-sym={}={}", called, name));
    const bool is_versioned = name.starts_with("cudaGetDeviceProperties") ||
                              name == "cudaRuntimeGetVersion" || name == "cudaDriverGetVersion";
    if (is_versioned) {
      has_versioned_ = true;
    } else {
      names_.insert(name);
    }
  }
  // objcopy refuses two changes to the same name in one run.
  for (const std::string& change : changes) job.run({"objcopy", change, object});
}

std::string RuntimeNames::refusals() const {
  std::string text;
  for (const std::string& name : names_) {
    text += fmt::format(
        "extern \"C\" __attribute__((weak, visibility(\"default\"))) void {0}() "
        "{{ silpil_cpu::unsupported(\"`{0}`\", {{}}); }}\n",
        name);
  }
  return text;
}

std::string RuntimeNames::version_script() const {
  std::string names;
  for (const std::string& name : names_) names += name + "; ";
  return fmt::format("{{ global: sil_*; {}local: *; }};\n", names);
}

}  // namespace sil::emulator
