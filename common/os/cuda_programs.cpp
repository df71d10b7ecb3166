#include "common/os/cuda_programs.h"

#include <cstdlib>

#include "common/os/files.h"

namespace sil::os {
namespace fs = std::filesystem;

fs::path usual_cuda_folder() {
  const char* home = std::getenv("CUDA_HOME");
  return home != nullptr ? home : "/usr/local/cuda";
}

std::optional<fs::path> find_in_path_or_toolkit(const std::string& name) {
  if (auto found = find_program(name)) return found;
  return find_program((usual_cuda_folder() / "bin" / name).string());
}

fs::path find_nvcc() {
  if (const char* chosen = std::getenv("SIL_NVCC")) {
    if (const auto found = find_program(chosen)) return *found;
    throw std::runtime_error(std::string("SIL_NVCC names ") + chosen + ", which can't be run");
  }
  if (const auto found = find_in_path_or_toolkit("nvcc")) return *found;
  throw std::runtime_error(
      "cannot find nvcc in PATH, CUDA_HOME or /usr/local/cuda; install the CUDA Toolkit, or set "
      "SIL_NVCC");
}

}  // namespace sil::os
