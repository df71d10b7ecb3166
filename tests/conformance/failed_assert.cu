// Probes the runtime API after an assertion has failed in a kernel.
#include <assert.h>

#include "runtime/sticky.cuh"

__global__ void insist(int truth) { assert(truth); }

bool conformance::run_all(FILE* file) {
  after_failure(Log(file, "assert"), insist);
  return true;
}
