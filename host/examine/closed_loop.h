#pragma once

#include "host/reference/callee.h"
#include "host/target/errors.h"
#include "host/target/subject.h"

namespace sil::examine {

struct Loop {
  // What the plant made. They are as drawn after the step at which the run ended.
  Tensors inputs;
  // The subject's job for them, with results. Only its first run was in the loop; the others met
  // the same inputs, so that they can be held against it.
  target::Job job;
  // Instead, if the plant failed: how, and how many steps the subject had made.
  std::optional<target::TestStopped> plant_failure;
  std::uint32_t steps_made = 0;
};

// Steps the plant and the subject in turn.
Loop close_loop(const suite::Test& test, const plan::Case& planned, const Tensors& drawn,
                reference::Callee& plant, target::Subject& subject, os::SharedArena& arena);

}  // namespace sil::examine
