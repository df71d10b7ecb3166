#pragma once

#include "host/reference/helper_builds.h"
#include "host/target/convention.h"

namespace sil::schedule {

// What must be built for a test, on whichever target. The test must outlive it.
struct Recipe {
  // Cases with the same defines, which share their builds.
  struct Group {
    std::span<const plan::Case> cases;
    target::Convention convention;
    reference::HelperBuilds helpers;
    v1::BuildRequest code;
  };

  // Reads its sources. Throws InputError.
  Recipe(const plan::PlannedTest& planned, target::SourceFiles& files);

  std::vector<Group> groups;
  // Why no code can be generated from its MATLAB function. Nothing is built then.
  std::optional<Finding> refusal;
  // Stands for the files that the suite names, and for how they are built.
  std::string code;
};

}  // namespace sil::schedule
