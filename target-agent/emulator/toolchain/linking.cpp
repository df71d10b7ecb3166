#include "target-agent/emulator/toolchain/linking.h"

#include <fmt/core.h>

#include "common/os/files.h"
#include "target-agent/build/prebuilt.h"
#include "target-agent/build/reached_code.h"

namespace sil::emulator {
namespace {

// The worker has its own versions of these.
constexpr const char* kWrappedFunctions =
    "-Wl,--wrap=__assert_fail,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=malloc,"
    "--wrap=_Znwm,--wrap=_Znam,--wrap=calloc,--wrap=realloc,--wrap=free,--wrap=_ZdlPv,"
    "--wrap=_ZdlPvm,--wrap=_ZdaPv,--wrap=_ZdaPvm";

}  // namespace

void refuse_gpu_libraries(const build::Job& job, const HostFlags& flags, bool binds_calls) {
  for (const std::string& library : job.libraries + flags.libraries) {
    // The functions of these two don't start with the library's name.
    const bool is_bound =
        binds_calls && !library.starts_with("nvinfer") && !library.starts_with("nvidia-ml");
    if (!build::is_gpu_library(library) || is_bound) continue;
    throw build::BuildFailure(
        fmt::format("the CPU target does not emulate the library `{}`", library), true);
  }
  for (const std::filesystem::path& prebuilt : job.prebuilt) {
    if (!build::needs_gpu(prebuilt)) continue;
    throw build::BuildFailure(
        fmt::format("the CPU target can't run {}, which was built for a GPU", prebuilt.string()),
        true);
  }
}

void link_for_worker(const build::Job& job, const HostFlags& flags, const std::string& compiler,
                     const Arguments& objects, const Arguments& exports) {
  Arguments libraries;
  for (const std::string& library : job.libraries + flags.libraries) {
    const bool is_the_worker = library == "cuda" || library == "cudadevrt" ||
                               library == "culibos" || library.starts_with("cudart") ||
                               build::is_gpu_library(library);
    if (!is_the_worker) libraries.push_back("-l" + library);
  }
  Arguments board;
  if (flags.jetson != nullptr) {
    board = {"-fPIC", job.folder / "jetson.cpp"};
    os::write_file(board[1],
                   fmt::format("unsigned sil_jetson = {};\n", flags.jetson->architecture));
  }
  job.run(Arguments{compiler, "-shared", "-pthread", kWrappedFunctions, "-o", job.output} + board +
          objects + build::prebuilt_link_arguments(job) + exports + flags.link + libraries);
}

}  // namespace sil::emulator
