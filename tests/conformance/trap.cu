// Probes the runtime API after a kernel has trapped.
#include "runtime/sticky.cuh"

__global__ void insist(int truth) {
  if (truth == 0) __trap();
}

bool conformance::run_all(FILE* file) {
  after_failure(Log(file, "__trap()"), insist);
  return true;
}
