#include "target-agent/emulator/toolchain/unsupported.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "target-agent/build/reached_code.h"

namespace sil::emulator {
namespace {

// The starts of names.
constexpr std::string_view kNames[] = {
    // The runtime API.
    "cudaGraph", "cudaIpc", "cudaMemPool", "cudaMemRange", "cudaMemLocation", "cudaMemAlloc",
    "cudaMallocFromPool", "cudaMemcpyPeer", "cudaMemcpy3DPeer", "cudaMemcpyBatch",
    "cudaMemcpyFromArray", "cudaMemcpy2DFromArray", "cudaMemcpy2DToArray", "cudaArray",
    "cudaMipmapped", "cudaMallocMipmapped", "cudaTexture", "cudaSurface", "cudaBind", "cudaUnbind",
    "cudaCreateSurface", "cudaDestroySurface", "cudaBoundaryMode", "cudaChannel", "cudaResource",
    "cudaExternal", "cudaImport", "cudaLaunchKernelEx", "cudaLaunchConfig", "cudaLaunchAttribute",
    "cudaStreamCapture", "cudaStreamIsCapturing", "cudaStreamGet", "cudaStreamSet",
    "cudaStreamAttr", "cudaAccessP", "cudaDeviceCanAccessPeer", "cudaDeviceEnablePeer",
    "cudaDeviceDisablePeer", "cudaDeviceGet", "cudaDeviceSetMemPool", "cudaDevAttr",
    "cudaChooseDevice", "cudaInitDevice", "cudaFuncAttribute", "cudaFuncSetSharedMemConfig",
    "cudaLimit", "cudaOccupancy", "cudaEventRecordWithFlags", "cudaHostGetFlags", "cudaDataType",
    "cudaGridDependency", "cudaTriggerProgrammatic", "cudaLibrary", "cudaGetDriverEntryPoint",
    "cudaCtx", "nvtx",
    // The driver API.
    "CUresult", "CUdevice", "CUcontext", "CUmodule", "CUfunction", "CUstream", "CUevent",
    "CUtensorMap", "CUmem", "CUDA_SUCCESS", "CUDA_ERROR_", "cuInit", "cuCtx", "cuDevice",
    "cuModule", "cuMem", "cuLaunch", "cuStream", "cuEvent", "cuGetError", "cuDriver",
    // Device code.
    "tex1D", "tex2D", "tex3D", "texCubemap", "surf1D", "surf2D", "surf3D", "nvcuda", "wmma",
    "__pipeline_", "__mbarrier_", "__cluster", "__cvta_", "__isGlobal", "__isShared",
    "__isConstant", "__isLocal", "__nv_", "__barrier_sync", "__prof_trigger", "this_cluster",
    "cluster_group", "this_multi_grid", "memcpy_async", "invoke_one", "block_tile_memory",
    "reduce_update_async", "reduce_store_async"};

bool starts_with_any(std::string_view name, std::span<const std::string_view> starts) {
  return std::any_of(starts.begin(), starts.end(),
                     [&](std::string_view start) { return name.starts_with(start); });
}

// The first quoted name. Compilers quote with ' or with U+2018, by the locale.
std::string_view quoted_name(std::string_view message) {
  const std::size_t quote = message.find_first_of("'\x98");
  if (quote == std::string_view::npos) return {};
  const std::string_view rest = message.substr(quote + 1);
  const auto* end = std::find_if(rest.begin(), rest.end(),
                                 [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
  return {rest.begin(), end};
}

}  // namespace

std::optional<std::string> toolkit_header(std::string_view paths) {
  constexpr std::string_view kFolder = "/include/";
  while (!paths.empty()) {
    const std::string_view path = paths.substr(0, paths.find_first_of(" :\n"));
    paths.remove_prefix(std::min(path.size() + 1, paths.size()));
    const std::size_t folder = path.find(kFolder);
    if (!path.starts_with("/usr/") || folder == std::string_view::npos) continue;
    const std::string_view header = path.substr(folder + kFolder.size());
    if (build::is_toolkit_header(header)) return std::string(header);
  }
  return std::nullopt;
}

std::optional<std::string> missing_toolkit_header(std::string_view compiler_output) {
  const bool is_missing = compiler_output.find(": No such file") != std::string_view::npos;
  return is_missing ? unsupported_construct(compiler_output, "this CUDA Toolkit") : std::nullopt;
}

std::optional<std::string> unsupported_construct(std::string_view compiler_output,
                                                 std::string_view source_of_headers) {
  constexpr std::string_view kError = " error: ";
  const std::size_t at = compiler_output.find(kError);
  if (at == std::string_view::npos) return std::nullopt;
  std::string_view place = compiler_output.substr(0, at);
  place.remove_prefix(place.rfind('\n') + 1);
  place = place.substr(0, place.rfind(':'));
  std::string_view message = compiler_output.substr(at + kError.size());
  message = message.substr(0, message.find('\n'));

  if (const std::size_t end = message.find(": No such file"); end != std::string_view::npos) {
    const std::string_view header = message.substr(0, end);
    if (!build::is_toolkit_header(header)) return std::nullopt;
    return fmt::format("{}: {} has no <{}>", place, source_of_headers, header);
  }
  const auto says = [&](std::string_view words) {
    return message.find(words) != std::string_view::npos;
  };
  const bool is_missing = says("not declared") || says("not been declared") ||
                          says("does not name a") || says("is not a member of") ||
                          says("is not a namespace") || says("there are no arguments to");
  const std::string_view name = quoted_name(message);
  if (!is_missing || !(starts_with_any(name, kNames) || name == "texture" || name == "surface"))
    return std::nullopt;
  return fmt::format("{}: the CPU target does not emulate `{}`", place, name);
}

}  // namespace sil::emulator
