#pragma once

#include "host/code/kind.h"
#include "host/reference/helper_builds.h"

namespace sil::schedule {

// What must be built for a test, on whichever target. The test must outlive it.
struct Recipe {
  // Cases with the same defines, which share their builds.
  struct Group {
    std::span<const plan::Case> cases;
    code::Convention convention;
    reference::HelperBuilds helpers;
    code::Build build;
  };

  // Reads its sources. Throws InputError.
  Recipe(const plan::PlannedTest& planned, code::SourceFiles& files);

  std::vector<Group> groups;
  // Why its code can't be built for any target. Nothing is built then.
  std::optional<Finding> refusal;
  // Stands for the files that the suite names, and for how they are built.
  std::string code;
};

}  // namespace sil::schedule
