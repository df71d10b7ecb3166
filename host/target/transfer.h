#pragma once

#include <map>

#include "host/target/job.h"
#include "proto/sil/run.pb.h"

// A job as it travels. Only this folder includes it.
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

struct Transfer {
  v1::Case& request;
  // The job's tensors by argument of the request, as the function has them in memory.
  Tensors sent;
  std::vector<Tensors> received;
  std::vector<Packing> packings;
  // Of a paced run: it holds an os::Gate.
  Tensor gate;
  // For each argument of the request that may size itself: the first of the test's that it holds,
  // and how many.
  std::map<std::size_t, std::pair<std::size_t, std::size_t>> bounded;
};

std::shared_ptr<Transfer> new_transfer();

// These copy the steps from `first` up to `end` between the two forms.
void pack(const Job& job, std::size_t first, std::size_t end);
void unpack(const Job& job, std::size_t run, std::size_t first, std::size_t end);

// Gives the run the first one's tensors where `result` says that it has repeated them. Throws
// std::invalid_argument if it can't have.
void share_repeated_outputs(Job& job, std::size_t run, const v1::RunResult& result);

// Gives the run's outputs the sizes that `result` tells. Throws std::invalid_argument if one is not
// within its array.
void take_boxes(Job& job, std::size_t run, const v1::RunResult& result);

}  // namespace sil::target
