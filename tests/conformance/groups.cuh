// Runs groups of probes in device code. An exact probe's line has only a digest of its results,
// unless CONFORMANCE_ALL_VALUES is set.
#pragma once

#include "inputs.cuh"
#include "program.cuh"

namespace conformance {

// One device thread calls it for each sample, so it may use warp and block primitives.
using Group = void (*)(Recorder&);

struct Shape {
  dim3 grid;
  dim3 block;
  bool cooperative;
};

template <Group kGroup>
__global__ void probe(Sheet sheet) {
  const int block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
  const int thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  Recorder recorder(sheet, block * blockDim.x * blockDim.y * blockDim.z + thread);
  kGroup(recorder);
}

// A change to any one result changes the digest.
inline Bits digest(const Bits* bits, int count) {
  Bits state = 0;
  for (int i = 0; i < count; ++i) state = mixed(state + bits[i] + 1);
  return state;
}

inline void write(FILE* file, const char* group, const Sheet& sheet) {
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

// The group may record at most `probes` probes.
template <Group kGroup>
bool run(FILE* file, const char* group, Shape shape, int probes = 256) {
  const auto volume = [](dim3 size) { return static_cast<int>(size.x * size.y * size.z); };
  const int samples = volume(shape.grid) * volume(shape.block);
  Sheet sheet = {samples, probes};
  cudaMallocManaged(&sheet.count, sizeof(int));
  cudaMallocManaged(&sheet.probes, probes * sizeof(Probe));
  cudaMallocManaged(&sheet.bits, probes * sizeof(Bits) * samples);
  cudaMallocManaged(&sheet.cells, sizeof(Bits) * samples);
  if (shape.cooperative) {
    void* arguments[] = {&sheet};
    cudaLaunchCooperativeKernel(probe<kGroup>, shape.grid, shape.block, arguments);
  } else {
    probe<kGroup><<<shape.grid, shape.block>>>(sheet);
  }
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

// `samples` is a multiple of kBlock.
template <Group kGroup>
bool run(FILE* file, const char* group, int samples, int probes = 256) {
  return run<kGroup>(file, group, Shape{dim3(samples / kBlock), dim3(kBlock), false}, probes);
}

}  // namespace conformance

#define RUN(group, ...) ran = ran && run<group>(file, #group, __VA_ARGS__)
