#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "target-agent/build/toolchain.h"

// For a compiler without the CUDA Toolkit: a unit of which only what its exports reach must build.
namespace sil::build {

// "cublas", "nvinfer".
bool is_gpu_library(std::string_view name);
// Whether it comes with the toolkit or such a library, and the CPU target has none of that name.
bool is_toolkit_header(std::string_view name);

// `preprocess` is a compiler's command with all but -E and the output. Returns the unit's
// preprocessed text, with the toolkit's headers taken as empty and with unreached code blanked.
// Nothing is blanked if the job has other units, which might call it. Throws BuildFailure.
std::string reached_code(const Job& job, std::vector<std::string> preprocess);

}  // namespace sil::build
