#pragma once

#include <set>

#include "host/runner/selection.h"
#include "host/target/source_files.h"

namespace sil::runner {

// What a test's result rests on, as far as that is known without running it.
struct Dependencies {
  // Of its keys, and of the contents of `files`.
  std::string digest;
  // Sources, headers, scripts and data.
  std::set<std::filesystem::path> files;
};

// Throws InputError.
Dependencies dependencies_of(const PlannedTest& planned, target::SourceFiles& files);

}  // namespace sil::runner
