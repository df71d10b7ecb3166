#pragma once

#include <vector>

#include "host/code/convention.h"
#include "host/plan/case.h"
#include "host/tensor/tensor.h"
#include "proto/sil/agent.pb.h"

namespace sil::target {

// Where an argument's numbers lie in the memory that a function sees, if not just as they do in its
// tensor: it is a field of structs, or column-major.
struct Packing {
  std::size_t parameter = 0;
  std::size_t argument = 0;
  Shape shape;
  Shape strides;
  // Within each struct. Null if there is none.
  const std::vector<std::size_t>* offsets = nullptr;
};

// One case on its way to a worker and back. Copies share their tensors. The test must outlive it.
struct Job {
  v1::Case request;
  // By argument of the test, and by index.
  Tensors inputs;
  // For each run. They hold its outputs if its result is `completed`.
  std::vector<Tensors> outputs;
  // Fewer than the runs if the worker was lost; none if that happened before this job's turn.
  std::vector<v1::RunResult> results;
  // With a meter: those that its batch met.
  std::vector<v1::Conditions> conditions;

  // The same by argument of the request, as the function has them in memory.
  Tensors sent;
  std::vector<Tensors> received;
  std::vector<Packing> packings;
  // Of a paced run: it holds an os::Gate.
  Tensor gate;

  // These copy the steps from `first` up to `end` between the two forms.
  void pack(std::size_t first, std::size_t end) const;
  void unpack(std::size_t run, std::size_t first, std::size_t end) const;

  // Gives the run the first one's tensors where its result says that it has repeated them. Throws
  // std::invalid_argument if it can't have.
  void share_repeated_outputs(std::size_t run);
};

// `inputs` holds the scalars too. Outputs have their declared types, unless `output_scalars` has
// one for each parameter.
Job make_job(const suite::Test& test, const code::Convention& convention, const plan::Case& planned,
             const Tensors& inputs, const std::vector<v1::Run>& runs, os::SharedArena& arena,
             const std::vector<Scalar>& output_scalars = {});

}  // namespace sil::target
