// Probes correct uses of the runtime API.
#include "runtime/device.cuh"
#include "runtime/memory.cuh"
#include "runtime/streams.cuh"

bool conformance::run_all(FILE* file) {
  RUN(constants);
  RUN(error_names);
  RUN(devices);
  RUN(properties);
  RUN(settings);
  RUN(allocations);
  RUN(host_memory);
  RUN(managed_memory);
  RUN(copies);
  RUN(rows);
  RUN(volumes);
  RUN(symbols);
  RUN(streams);
  RUN(events);
  RUN(host_functions);
  RUN(pending_in_blocking_stream);
  RUN(pending_in_other_stream);
  RUN(launches);
  RUN(kernels);
  RUN(resets);
  return true;
}
