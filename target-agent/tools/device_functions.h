#pragma once

#include <string_view>
#include <vector>

#include "proto/sil/worker.pb.h"

namespace sil::tools {

// The __global__ and __device__ functions that a unit defines, from the preprocessor's output with
// the marks of silpil/coverage.h. `client_file` is left empty. Any bytes are accepted.
std::vector<v1::CoverageBuild::Function> find_device_functions(std::string_view preprocessed);

}  // namespace sil::tools
