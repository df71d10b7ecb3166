#include "target-agent/build/reached_code.h"

#include <algorithm>
#include <span>

#include "common/cxx/pruning.h"
#include "common/os/files.h"
#include "common/os/make_rule.h"
#include "target-agent/build/glue.h"

namespace sil::build {
namespace {

// Each list holds the starts of names.
constexpr std::string_view kLibraries[] = {
    "cublas", "cufft", "curand", "cusolver", "cusparse", "cudnn", "cutensor",   "cupti",
    "cufile", "npp",   "nccl",   "nvinfer",  "nvjpeg",   "nvrtc", "nvToolsExt", "nvidia-ml"};

constexpr std::string_view kHeaders[] = {"thrust/",
                                         "cub/",
                                         "cuda/",
                                         "cutlass/",
                                         "cute/",
                                         "nv/",
                                         "nvtx3/",
                                         "cooperative_groups/",
                                         "mma.h",
                                         "NvInfer",
                                         "nvml.h",
                                         "nvfunctional",
                                         "cuda_fp8.h",
                                         "cuda_fp6.h",
                                         "cuda_fp4.h",
                                         "cuda_pipeline",
                                         "cuda_awbarrier",
                                         "cuda_occupancy.h",
                                         "cuda_gl_interop.h",
                                         "cuda_egl_interop.h",
                                         "cuda_texture_types.h",
                                         "cuda_surface_types.h",
                                         "cudaTypedefs.h",
                                         "cudaProfiler.h",
                                         "texture_types.h",
                                         "texture_fetch_functions.h",
                                         "texture_indirect_functions.h",
                                         "surface_types.h",
                                         "surface_functions.h",
                                         "channel_descriptor.h",
                                         "library_types.h",
                                         "host_defines.h",
                                         "sm_20_",
                                         "sm_30_",
                                         "sm_32_",
                                         "sm_35_",
                                         "sm_60_",
                                         "sm_61_"};

bool starts_with_one_of(std::string_view name, std::span<const std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return name.starts_with(start); });
}

// How the code includes the file at `path`, if it is one of the toolkit's. A header that is missing
// has only that name.
std::optional<std::string> included_as(const std::string& path) {
  constexpr std::string_view kFolder = "/include/";
  const std::size_t folder = path.starts_with("/usr/") ? path.find(kFolder) : std::string::npos;
  const std::string name = folder == path.npos ? path : path.substr(folder + kFolder.size());
  const bool is_plain = name.find("..") == name.npos;
  // A toolkit's copy in a system folder declares again what our own headers have.
  return is_plain && (is_toolkit_header(name) || name == "device_launch_parameters.h")
             ? std::optional(name)
             : std::nullopt;
}

}  // namespace

bool is_gpu_library(std::string_view name) { return starts_with_one_of(name, kLibraries); }

bool is_toolkit_header(std::string_view name) {
  return is_gpu_library(name) || starts_with_one_of(name, kHeaders);
}

std::string reached_code(const Job& job, std::vector<std::string> preprocess) {
  const std::filesystem::path blanks = job.folder / "blanks";
  const std::string stem = job.folder / "reached";
  const auto run_with = [&](std::initializer_list<std::string> more) {
    std::vector<std::string> command = preprocess;
    command.insert(command.end(), more);
    job.run(command);
  };
  run_with({"-M", "-MG", "-MF", stem + ".rule"});
  for (const std::string& path : os::prerequisites_of(os::read_file(stem + ".rule"))) {
    const std::optional<std::string> name = included_as(path);
    if (!name) continue;
    std::filesystem::create_directories((blanks / *name).parent_path());
    os::write_file(blanks / *name, "");
  }
  run_with({"-I", blanks, "-E", "-MD", "-MF", stem + ".d", "-o", stem + ".ii"});
  std::string text = os::read_file(stem + ".ii");
  if (job.units.size() > 1) return text;
  const auto origin_of = [&](const std::string& file) {
    if (file == kGlueName) return cxx::Origin::root;
    return job.client_path_of(file).empty() ? cxx::Origin::foreign : cxx::Origin::prunable;
  };
  return cxx::without_unreached(text, origin_of).value_or(text);
}

}  // namespace sil::build
