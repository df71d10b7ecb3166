#pragma once

#include <vector>

#include "host/plan/case.h"
#include "host/suite/test.h"
#include "host/tensor/tensor.h"
#include "proto/sil/run.pb.h"

namespace sil::target {

// One case on its way to a worker and back.
struct Job {
  v1::Case request;
  Tensors inputs;
  // For each run. They hold its outputs if its result is `completed`.
  std::vector<Tensors> outputs;
  // Fewer than the runs if the worker was lost; none if that happened before this job's turn.
  std::vector<v1::RunResult> results;
};

// `inputs` holds the scalars too. Outputs have their declared types, unless `output_scalars` has
// one for each argument.
Job make_job(const suite::Test& test, const plan::Case& planned, const Tensors& inputs,
             const std::vector<v1::Run>& runs, os::SharedArena& arena,
             const std::vector<Scalar>& output_scalars = {});

}  // namespace sil::target
