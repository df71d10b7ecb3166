#pragma once

#include <vector>

#include "host/guide/scout.h"

namespace sil::guide {

// What the search for one goal works with. The scout must have turned to that goal.
struct Pursuit {
  const suite::Test& test;
  std::uint64_t seed;
  const Reach& reach;
  Scout& scout;
  os::SharedArena& arena;
  Goal goal;
};

// Cases like `start` that are worth judging: one that reaches the goal, and then some beside it.
// None if it finds none.
//
// It looks for the arrays that the condition depends on, and for an element of each. It then solves
// for those elements, for whole arrays and for the ranges, one at a time, and keeps what came
// nearer.
std::vector<plan::Case> pursue(const Pursuit& pursuit, const plan::Case& start);

}  // namespace sil::guide
