#pragma once

#include <atomic>

#include "host/examine/rig.h"
#include "host/guide/reach.h"

// Random inputs miss a branch that few values take. On the CPU target, the probes in device code
// tell which ways its conditions have gone, and what they compared. The search uses that to make
// cases that go the other ways.
namespace sil::guide {

// Only a reference can say whether inputs of our making are fair, and a plant makes its own.
bool may_search(const suite::Test& test);

struct Search {
  const suite::Test& test;
  std::uint64_t seed;
  examine::Rig& rig;
  os::SharedArena& arena;
  const std::atomic<bool>& stopping;
};

// Call it once the planned cases of a build have passed. It costs nothing if `reach` has no open
// goal. `on_case` gets each case that was found and that has passed or failed, and `reach` learns
// of it. One that the reference can't answer, or that is no evidence, is dropped. It ends with the
// first failure. Throws target::TargetLost, and target::TestStopped if the code can't be loaded
// anew.
void search(const Search& with, Reach& reach, const examine::Rig::OnCase& on_case);

}  // namespace sil::guide
