#pragma once

#include "target-agent/cuda/driver.h"
#include "target-agent/worker/backend.h"

// Operands that lie in __constant__ and __device__ variables. Both wait for `stream`.
namespace sil::cuda {

// Sets the variable to the operand's input or to the run's poison.
void stage_symbol(Address variable, const worker::Operand& operand, const v1::Run& run,
                  Stream stream);

// Stores the operand's output, or adds a fault if it is an IN array that has changed.
void collect_symbol(Address variable, const worker::Operand& operand, Stream stream,
                    v1::RunResult& result);

}  // namespace sil::cuda
