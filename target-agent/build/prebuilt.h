#pragma once

#include "target-agent/build/toolchain.h"

// Sources that the user brings compiled. Everything here throws BuildFailure.
namespace sil::build {

// Bundles PTX, a cubin or a fatbin as it is, for the driver to load. It needs no compiler.
const Toolchain& image_toolchain();

// Whether the file holds code for a GPU, or calls the CUDA runtime.
bool needs_gpu(const std::filesystem::path& prebuilt);

// Linker arguments for the job's prebuilt libraries, as g++ and nvcc both take them.
std::vector<std::string> prebuilt_link_arguments(const Job& job);

// Puts the job's shared libraries into one bundle with its output, so that it loads anywhere.
void bundle_libraries(const Job& job);

}  // namespace sil::build
