#include "host/examine/closed_loop.h"

#include "host/target/paced_run.h"

namespace sil::examine {
namespace {
using suite::Role;

void copy_part(const Tensor& from, std::size_t from_step, const Tensor& to, std::size_t to_step,
               std::size_t steps) {
  const std::size_t bytes = to.bytes().size() / steps;
  std::memcpy(to.at(0) + to_step * bytes, from.at(0) + from_step * bytes, bytes);
}

// At each step the plant is shown the outputs of the one before. At the first, `out` arrays are
// zeros.
Tensors shown_to_plant(const suite::Test& test, const plan::Case& planned, const Tensors& drawn,
                       os::SharedArena& arena) {
  Tensors shown = drawn;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    const suite::Argument& argument = test.arguments[i];
    if (argument.role != Role::out && argument.role != Role::inout) continue;
    shown[i] = Tensor(arena, argument.type.scalar,
                      planned.arguments[i].elements * argument.type.lanes * planned.steps.count());
    std::memset(shown[i].at(0), 0, planned.arguments[i].bytes);
    if (drawn[i]) copy_part(drawn[i], 0, shown[i], 0, planned.steps.count());
  }
  return shown;
}

void append_runs(target::Job rest, target::Job& job) {
  job.runs.insert(job.runs.end(), rest.runs.begin(), rest.runs.end());
  job.outputs.insert(job.outputs.end(), rest.outputs.begin(), rest.outputs.end());
  job.results.insert(job.results.end(), rest.results.begin(), rest.results.end());
}

}  // namespace

Loop close_loop(const suite::Test& test, const plan::Case& planned, const Tensors& drawn,
                reference::Callee& plant, target::Subject& subject, os::SharedArena& arena) {
  Loop loop{drawn};
  for (std::size_t i = 0; i < drawn.size(); ++i) {
    if (test.arguments[i].role == Role::in) loop.inputs[i] = drawn[i].copy_as(drawn[i].scalar());
  }
  const Tensors shown = shown_to_plant(test, planned, drawn, arena);
  const std::vector<target::Run> runs = subject.runs_for(planned);
  {
    // In this order, a wait for the target never holds up another test's plant.
    target::PacedRun run = subject.begin(planned, loop.inputs, runs[0]);
    try {
      const auto stepper = plant.begin(planned, shown);
      for (std::uint32_t& step = loop.steps_made; step < planned.steps.count(); ++step) {
        stepper->step();
        for (std::size_t i = 0; i < drawn.size(); ++i) {
          if (test.arguments[i].role == Role::in)
            copy_part(stepper->outputs()[i], step, loop.inputs[i], step, planned.steps.count());
        }
        if (!run.step()) break;
        for (std::size_t i = 0; i < drawn.size() && step + 1 < planned.steps.count(); ++i) {
          if (shown[i] && is_output(test.arguments[i].role))
            copy_part(run.outputs()[i], step, shown[i], step + 1, planned.steps.count());
        }
      }
    } catch (const target::TestStopped& stopped) {
      loop.plant_failure = stopped;
      return loop;
    }
    loop.job = run.finish();
  }
  if (loop.job.has_completed(0))
    append_runs(subject.run(planned, loop.inputs, {runs.begin() + 1, runs.end()}), loop.job);
  return loop;
}

}  // namespace sil::examine
