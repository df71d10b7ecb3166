// Runs every group of probes, and writes a line for each probe:
//
//   group:expression kind ulps absolute results...
//
// Results are bits in hexadecimal, one for each sample. An exact probe has only a digest of them,
// unless CONFORMANCE_ALL_VALUES is set. Lines go to the file CONFORMANCE_OUTPUT, else to stdout.
#include <stdio.h>
#include <stdlib.h>

#include "probes/collectives.cuh"
#include "probes/intrinsics.cuh"
#include "probes/math.cuh"
#include "probes/short_floats.cuh"
#include "probes/types.cuh"

namespace conformance {
namespace {

// One device thread calls it for each sample, so it may use warp and block primitives.
using Group = void (*)(Recorder&);
constexpr int kBlock = 64;

template <Group kGroup>
__global__ void probe(Sheet sheet) {
  Recorder recorder(sheet, blockIdx.x * kBlock + threadIdx.x);
  kGroup(recorder);
}

// A change to any one result changes the digest.
Bits digest(const Bits* bits, int count) {
  Bits state = 0;
  for (int i = 0; i < count; ++i) state = mixed(state + bits[i] + 1);
  return state;
}

void write(FILE* file, const char* group, const Sheet& sheet) {
  static const char* const kKinds[] = {"integer", "half", "bfloat16", "float", "double"};
  const bool all_values = getenv("CONFORMANCE_ALL_VALUES") != nullptr;
  for (int index = 0; index < *sheet.count; ++index) {
    const Probe& probe = sheet.probes[index];
    const Tolerance tolerance = probe.tolerance;
    const Bits* bits = sheet.bits + index * sheet.samples;
    fprintf(file, "%s:%s %s %g %g", group, probe.name, kKinds[static_cast<int>(probe.kind)],
            tolerance.ulps, tolerance.absolute);
    if (all_values || tolerance.ulps > 0 || tolerance.absolute > 0) {
      for (int sample = 0; sample < sheet.samples; ++sample) fprintf(file, " %llx", bits[sample]);
    } else {
      fprintf(file, " %llx", digest(bits, sheet.samples));
    }
    fputc('\n', file);
  }
}

// `samples` is a multiple of kBlock. The group may record at most `probes` probes.
template <Group kGroup>
bool run(FILE* file, const char* group, int samples, int probes = 256) {
  Sheet sheet = {samples, probes};
  cudaMallocManaged(&sheet.count, sizeof(int));
  cudaMallocManaged(&sheet.probes, probes * sizeof(Probe));
  cudaMallocManaged(&sheet.bits, probes * sizeof(Bits) * samples);
  cudaMallocManaged(&sheet.cells, sizeof(Bits) * samples);
  probe<kGroup><<<samples / kBlock, kBlock>>>(sheet);
  const bool ran = cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess &&
                   *sheet.count <= probes;
  if (ran)
    write(file, group, sheet);
  else
    fprintf(stderr, "%s did not run, or has too many probes\n", group);
  cudaFree(sheet.count);
  cudaFree(sheet.probes);
  cudaFree(sheet.bits);
  cudaFree(sheet.cells);
  return ran;
}

#define RUN(group, ...) ran = ran && run<group>(file, #group, __VA_ARGS__)
#define RUN_SHORT(group, ...)                                                 \
  ran = ran && run<group<half, half2>>(file, #group "<half>", __VA_ARGS__) && \
        run<group<nv_bfloat16, nv_bfloat162>>(file, #group "<bfloat16>", __VA_ARGS__)

bool run_all(FILE* file) {
  bool ran = true;
  RUN(layouts, kFew);
  RUN(constants, kFew);
  RUN(float_complex, kFew);
  RUN(double_complex, kFew);
  RUN(float_math, kFew);
  RUN(double_math, kFew);
  RUN(float_overloads, kFew);
  RUN(fast_math, kFew);
  RUN(float_arithmetic, kMany);
  RUN(double_arithmetic, kMany);
  RUN(integers, kMany);
  RUN(conversions, kMany);
  RUN(packed_integers, kMany);
  RUN(fused_extremes, kMany);
  RUN(cache_hints, kFew);
  RUN(half_conversions, kMany);
  RUN(bfloat16_conversions, kMany);
  RUN_SHORT(short_arithmetic, kMany);
  RUN_SHORT(short_math, kFew);
  RUN_SHORT(every_short_float, 1 << 16, 4);
  RUN_SHORT(short_atomics, kMany, 4);
  RUN_SHORT(short_shuffles, kFew);
  RUN(collectives, kMany);
  RUN(integer_atomics<int>, kMany);
  RUN(integer_atomics<unsigned>, kMany);
  RUN(integer_atomics<Bits>, kMany);
  RUN(counting_atomics, kMany);
  return ran;
}

}  // namespace
}  // namespace conformance

// The entry for the CPU target. Returns 0 on success.
int write_results() {
  const char* path = getenv("CONFORMANCE_OUTPUT");
  FILE* file = path != nullptr ? fopen(path, "w") : stdout;
  if (file == nullptr) return 1;
  const bool ran = conformance::run_all(file);
  const int error = path != nullptr ? fclose(file) : fflush(file);
  return ran && error == 0 ? 0 : 1;
}

int main() { return write_results(); }
