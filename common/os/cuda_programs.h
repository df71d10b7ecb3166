#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace sil::os {

// CUDA_HOME, or without that /usr/local/cuda.
std::filesystem::path usual_cuda_folder();

// `name` in PATH, else in that folder's bin/.
std::optional<std::filesystem::path> find_in_path_or_toolkit(const std::string& name);

// SIL_NVCC, else as above. Throws std::runtime_error, with advice, if there is none.
std::filesystem::path find_nvcc();

}  // namespace sil::os
