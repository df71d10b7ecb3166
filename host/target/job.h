#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "host/code/convention.h"
#include "host/plan/case.h"
#include "host/target/run.h"
#include "host/tensor/tensor.h"

namespace sil::target {

struct Transfer;

// One case on its way to a worker and back: its inputs, the runs that are wanted, and then what
// each gave. make_job() lays it out and an Executor runs it. Copies share their tensors, so only
// one copy may be running. The test must outlive it.
struct Job {
  // By argument of the test, and by index.
  Tensors inputs;
  std::vector<Run> runs;
  // For each run.
  std::chrono::milliseconds timeout{};
  // For each run. They hold its outputs if its result is `completed`.
  std::vector<Tensors> outputs;
  // Fewer than the runs if the worker was lost; none if that happened before this job's turn.
  std::vector<RunResult> results;
  // With a meter: those that its batch met.
  std::vector<Conditions> conditions;
  std::shared_ptr<Transfer> transfer;

  [[nodiscard]] bool has_completed(std::size_t run) const {
    return run < results.size() && results[run].completed;
  }

  // A parameter that is an array in the device's memory.
  struct DeviceArray {
    unsigned parameter;
    std::string name;
    std::uint64_t elements;
  };
  [[nodiscard]] std::vector<DeviceArray> device_arrays() const;
  [[nodiscard]] unsigned parameter_count() const;
};

// `inputs` holds the scalars too. Outputs have their declared types, unless `output_scalars` has
// one for each parameter.
Job make_job(const suite::Test& test, const code::Convention& convention, const plan::Case& planned,
             const Tensors& inputs, const std::vector<Run>& runs, os::SharedArena& arena,
             const std::vector<Scalar>& output_scalars = {});

}  // namespace sil::target
