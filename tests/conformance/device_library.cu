// Probes the types and numerical functions of device code.
#include "groups.cuh"
#include "probes/intrinsics.cuh"
#include "probes/math.cuh"
#include "probes/short_floats.cuh"
#include "probes/types.cuh"

#define RUN_SHORT(group, ...)                                                 \
  ran = ran && run<group<half, half2>>(file, #group "<half>", __VA_ARGS__) && \
        run<group<nv_bfloat16, nv_bfloat162>>(file, #group "<bfloat16>", __VA_ARGS__)

bool conformance::run_all(FILE* file) {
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
  return ran;
}
