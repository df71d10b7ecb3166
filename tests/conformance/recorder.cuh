// What probes record with. It is plain CUDA, built for the GPU and for the CPU target.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

namespace conformance {

using Bits = unsigned long long;

enum class Kind { integer, float16, bfloat16, float32, float64 };

// A result may be off by `ulps` or by `absolute`. With neither it must have the same bits.
struct Tolerance {
  float ulps = 0;
  float absolute = 0;
};

struct Probe {
  char name[120];
  Kind kind;
  Tolerance tolerance;
};

// Device memory for one group. Probe p leaves its result for sample s in bits[p * samples + s].
struct Sheet {
  int samples;
  int capacity;
  int* count;
  Probe* probes;
  Bits* bits;
  // One for each sample, for probes that need an address.
  Bits* cells;
};

// One thread's view. Every sample must record the same probes in the same order.
class Recorder {
 public:
  __device__ Recorder(const Sheet& sheet, int sample) : sheet_(sheet), sample_(sample) {}

  __device__ int sample() const { return sample_; }

  template <class T>
  __device__ T* cell() const {
    return reinterpret_cast<T*>(sheet_.cells + sample_);
  }

  template <class Integer>
  __device__ void put(const char* name, Integer x) {
    store(name, Kind::integer, static_cast<Bits>(x), {});
  }
  __device__ void put(const char* name, float x, Tolerance tolerance = {}) {
    store(name, Kind::float32, x != x ? 0x7FFFFFFF : __float_as_uint(x), tolerance);
  }
  __device__ void put(const char* name, double x, Tolerance tolerance = {}) {
    store(name, Kind::float64, x != x ? ~0ULL >> 1 : __double_as_longlong(x), tolerance);
  }
  __device__ void put(const char* name, half x, Tolerance tolerance = {}) {
    store(name, Kind::float16, bits_of(x), tolerance);
  }
  __device__ void put(const char* name, nv_bfloat16 x, Tolerance tolerance = {}) {
    store(name, Kind::bfloat16, bits_of(x), tolerance);
  }
  __device__ void put(const char* name, half2 x) { put(name, bits_of(x.y) << 16 | bits_of(x.x)); }
  __device__ void put(const char* name, nv_bfloat162 x) {
    put(name, bits_of(x.y) << 16 | bits_of(x.x));
  }

 private:
  // All NaNs are recorded alike: their signs and payloads differ between processors.
  __device__ static unsigned bits_of(half x) { return __hisnan(x) ? 0x7FFF : __half_as_ushort(x); }
  __device__ static unsigned bits_of(nv_bfloat16 x) {
    return __hisnan(x) ? 0x7FFF : __bfloat16_as_ushort(x);
  }

  __device__ __attribute__((noinline)) void store(const char* name, Kind kind, Bits bits,
                                                  Tolerance tolerance) {
    const int index = next_++;
    if (sample_ == 0) *sheet_.count = next_;
    if (index >= sheet_.capacity) return;
    sheet_.bits[index * sheet_.samples + sample_] = bits;
    if (sample_ != 0) return;
    Probe& probe = sheet_.probes[index];
    unsigned length = 0;
    for (; *name != 0 && length + 1 < sizeof probe.name; ++name) {
      if (*name != ' ') probe.name[length++] = *name;
    }
    probe.name[length] = 0;
    probe.kind = kind;
    probe.tolerance = tolerance;
  }

  Sheet sheet_;
  int sample_;
  int next_ = 0;
};

}  // namespace conformance

// A probe is named by its expression. These use the Recorder `r`.
#define EXACT(...) r.put(#__VA_ARGS__, __VA_ARGS__)
#define NEAR(ulps, expression) r.put(#expression, expression, {ulps, 0})
#define NEAR_OR_ABSOLUTE(ulps, absolute, expression) \
  r.put(#expression, expression, {ulps, absolute})
#define EACH_ROUNDING(name, arguments) \
  EXACT(name##_rn arguments);          \
  EXACT(name##_rz arguments);          \
  EXACT(name##_ru arguments);          \
  EXACT(name##_rd arguments)
