#include "target-agent/emulator/faults.h"

#include <fmt/core.h>

#include <filesystem>

#include "target-agent/emulator/include/cuda_runtime_api.h"
#include "target-agent/worker/backend.h"

const char* cudaGetErrorName(cudaError_t error) {
#define SILPIL_NAME(name, value, text) \
  if (error == (name)) return #name;
  SILPIL_CUDA_ERRORS(SILPIL_NAME)
#undef SILPIL_NAME
  return "unrecognized error code";
}

const char* cudaGetErrorString(cudaError_t error) {
#define SILPIL_TEXT(name, value, text) \
  if (error == (name)) return text;
  SILPIL_CUDA_ERRORS(SILPIL_TEXT)
#undef SILPIL_TEXT
  return "unrecognized error code";
}

namespace sil::emulator {

v1::Fault cuda_fault(cudaError_t error, const std::string& cause) {
  v1::Fault fault = wire::make_fault(
      v1::Fault::CUDA_ERROR,
      fmt::format("{}: {} ({})", cause, cudaGetErrorName(error), cudaGetErrorString(error)));
  fault.set_cuda_error(error);
  return fault;
}

std::string text_of(silpil_cpu::Site site) {
  return fmt::format("{}:{}", std::filesystem::path(site.file).filename().string(), site.line);
}

std::string text_of(uint3 index) { return fmt::format("({}, {}, {})", index.x, index.y, index.z); }

void add_line(v1::Fault& fault, silpil_cpu::Site site) {
  if (site.file == nullptr) return;
  v1::SourceLine& line = *fault.add_lines();
  line.set_file(site.file);
  line.set_line(site.line);
}

}  // namespace sil::emulator
