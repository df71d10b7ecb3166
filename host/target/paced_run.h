#pragma once

#include "host/target/executor.h"

namespace sil::target {

// A job's one run, made a step at a time, so that a step's inputs may depend on the outputs before
// it. Nothing else may use the executor meanwhile. It throws what that does.
class PacedRun {
 public:
  PacedRun(Executor& executor, Job job);
  PacedRun(const PacedRun&) = delete;
  PacedRun& operator=(const PacedRun&) = delete;
  // Ends the worker if steps are left.
  ~PacedRun();

  // Each step's part is there once it has run.
  [[nodiscard]] const Tensors& outputs() const { return job_.outputs[0]; }

  // Runs the next step, on what the job's inputs hold for it now. False if the run has ended.
  bool step();

  // After the last step, or one that was false.
  Job finish();

 private:
  Executor& executor_;
  Job job_;
  std::future<std::vector<Job>> finished_;
  std::uint32_t next_ = 0;
};

}  // namespace sil::target
