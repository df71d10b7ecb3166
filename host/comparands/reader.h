#pragma once

#include "host/code/source_files.h"
#include "host/plan/comparands.h"

namespace sil::comparands {

// What the test's function, its reference and the functions that they call compare their data with.
//
// C++ and CUDA are read as preprocessed, and scripts with the neighbours that they name. So
// comments, strings and code that is switched off have no say. A file that can't be read adds
// nothing, and is left for the build to report.
plan::Comparands read(const suite::Test& test, const std::vector<std::string>& defines,
                      code::SourceFiles& files);

}  // namespace sil::comparands
