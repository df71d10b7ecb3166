// The inputs of each sample: edge values first, then seeded random ones. They are the same bits
// on every machine. Changing them outdates the recording.
#pragma once

#include <math.h>

#include "recorder.cuh"

namespace conformance {

// Samples for approximate probes, whose every result is recorded, and for exact ones.
constexpr int kFew = 64;
constexpr int kMany = 8192;
// Threads in a block, unless a group has a shape of its own.
constexpr int kBlock = 64;

// One step of SplitMix64, a bijection.
__host__ __device__ inline Bits mixed(Bits x) {
  x *= 0x9E3779B97F4A7C15ULL;
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9ULL;
  x = (x ^ x >> 27) * 0x94D049BB133111EBULL;
  return x ^ x >> 31;
}

__device__ inline Bits random_bits(int sample, int operand) {
  return mixed(4ULL * sample + operand + 1);
}

// Operand 0 walks through the edges, and the first count * count samples give operands 0 and 1
// every pair of them. Returns -1 for later samples.
__device__ inline int edge_index(int sample, int operand, int count) {
  if (sample >= count * count) return -1;
  const int round = sample / count;
  return (sample * (1 + 10 * operand) + (round + 5) * operand) % count;
}

// clang-format off
__device__ const double kSharedEdges[] = {
    0.0, -0.0, HUGE_VAL, -HUGE_VAL, NAN, 1, -1, 2, -2, 0.5, -0.5, 1.5, -1.5, 2.5, -2.5,
    0.1, -0.3, 0.25, 0.49, 0.75, -0.9, 0.999, 1.001, 1.9, 3, 3.141592653589793, -5.3, 7.7, 9.9,
    -13.1, 25.5, 27, -37.2, 88.5, -100.25, 127.5, 255.5, 700.1, 1e-3, 1e-9, -1e-20, 32767.5, 65520,
    1e10, 2147483648.0, -2147483904.0, 4294967296.0, 9223372036854775808.0,
    18446744073709551616.0, -1e19};
__device__ const float kFloatEdges[] = {
    1e-45f, -3e-39f, 1.17549435e-38f, 1e-30f, 5.9604645e-8f, 2.9802322e-8f, 0.99999994f,
    1.00000012f, 8388607.5f, 2147483520.f, 1e30f, 1e38f, 3.40282347e38f, -3.40282347e38f};
__device__ const double kDoubleEdges[] = {
    5e-324, -3e-310, 2.2250738585072014e-308, 1e-200, 1.0004882812500002, 1.0039062500000002,
    0.9999999999999999, 1.0000000000000002, 4503599627370495.5, 2147483647.5,
    3.4028235677973366e38, 1e200, 1.7976931348623157e308, -1.7976931348623157e308};
__device__ const Bits kIntegerEdges[] = {
    0, 1, 2, 7, 31, 32, 33, 0x7F, 0x80, 0xFF, 0x101, 0x801, 0x803, 0x7FFF, 0x8000, 0xFFEF, 0xFFF0,
    0xFFFF, 0x7FFFFF, 0x800000, 0x1000001, 0x1010001, 0x7F7F7F7F, 0x80808080, 0x7FFF8000,
    0x80007FFF, 0x7F80FF01, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0x100000000, 0x20000000000001,
    0x4040000000000001, 0x7FFFFFFFFFFFFFFF, 0x8000000000000000, 0x8000008000000001,
    0xFFFFFFFFFEFFFFFF, 0xFFFFFFFFFFFFFFFE, 0xFFFFFFFFFFFFFFFF};
// They are edges of half, of bfloat16, or of both.
__device__ const unsigned short kShortFloatEdges[] = {
    0x0000, 0x8000, 0x0001, 0x8001, 0x0003, 0x007F, 0x0080, 0x03FF, 0x0400, 0x1000, 0x2E66, 0x3555,
    0x3800, 0xB800, 0x3B80, 0x3BFF, 0x3C00, 0xBC00, 0x3C01, 0x3DCD, 0x3E00, 0x3F00, 0xBF00, 0x3F7F,
    0x3F80, 0xBF80, 0x3F81, 0x3FC0, 0x4000, 0x4020, 0x4049, 0x4100, 0xC100, 0x4248, 0x42B1, 0x498C,
    0xCC00, 0x4F00, 0x5BFC, 0x5F00, 0x7800, 0x7BFF, 0xFBFF, 0x7C00, 0xFC00, 0x7E00, 0x7F7F, 0xFF7F,
    0x7F80, 0xFF80, 0x7FFF};
// clang-format on

template <class T, int kCount>
__device__ constexpr int count_of(const T (&)[kCount]) {
  return kCount;
}

__device__ inline Bits integer_input(int sample, int operand) {
  const int edge = edge_index(sample, operand, count_of(kIntegerEdges));
  if (edge >= 0) return kIntegerEdges[edge];
  const Bits bits = random_bits(sample, operand);
  return sample % 2 == 0 ? bits : bits >> bits % 64;
}

__device__ inline unsigned short short_float_input(int sample, int operand) {
  const int edge = edge_index(sample, operand, count_of(kShortFloatEdges));
  return edge >= 0 ? kShortFloatEdges[edge]
                   : static_cast<unsigned short>(random_bits(sample, operand));
}

// In [-4, 4), exactly representable as float.
__device__ inline float moderate_input(int sample, int operand) {
  return static_cast<float>(static_cast<int>(random_bits(sample, operand) >> 40) - (1 << 23)) /
         (1 << 21);
}

// Random reals are any bits at all, or near enough in size for sums to round.
__device__ inline float real_input(float /*type*/, int sample, int operand) {
  const int shared = count_of(kSharedEdges);
  const int edge = edge_index(sample, operand, shared + count_of(kFloatEdges));
  if (edge >= shared) return kFloatEdges[edge - shared];
  if (edge >= 0) return static_cast<float>(kSharedEdges[edge]);
  const unsigned bits = static_cast<unsigned>(random_bits(sample, operand));
  return __uint_as_float(sample % 2 == 0 ? bits : (bits & 0x8FFFFFFF) + 0x38000000);
}

__device__ inline double real_input(double /*type*/, int sample, int operand) {
  const int shared = count_of(kSharedEdges);
  const int edge = edge_index(sample, operand, shared + count_of(kDoubleEdges));
  if (edge >= 0) return edge < shared ? kSharedEdges[edge] : kDoubleEdges[edge - shared];
  const Bits bits = random_bits(sample, operand);
  return __longlong_as_double(sample % 2 == 0 ? bits
                                              : (bits & 0x83FFFFFFFFFFFFFF) + 0x3E00000000000000);
}

}  // namespace conformance
