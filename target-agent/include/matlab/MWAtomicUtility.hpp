// Stands in for GPU Coder's header of this name: gpucoder.atomicAdd and its kin, where CUDA has no
// overload for the type, or where the loop stayed on the host.
#pragma once

#include <cuda_runtime.h>

#define SIL_ON_HOST(type, name, result)                              \
  template <class Number, class Operand>                             \
  Number cpu_##type##_atomic##name(Number* place, Operand operand) { \
    const Number old = *place;                                       \
    const auto value = static_cast<Number>(operand);                 \
    *place = (result);                                               \
    return old;                                                      \
  }

#define SIL_ON_HOST_FOR_INTEGERS(name, result) \
  SIL_ON_HOST(int32, name, result)             \
  SIL_ON_HOST(uint32, name, result)            \
  SIL_ON_HOST(uint64, name, result)

SIL_ON_HOST_FOR_INTEGERS(Add, old + value)
SIL_ON_HOST_FOR_INTEGERS(Sub, old - value)
SIL_ON_HOST_FOR_INTEGERS(Exch, value)
SIL_ON_HOST_FOR_INTEGERS(Min, value < old ? value : old)
SIL_ON_HOST_FOR_INTEGERS(Max, value > old ? value : old)
SIL_ON_HOST_FOR_INTEGERS(And, (old & value))
SIL_ON_HOST_FOR_INTEGERS(Or, old | value)
SIL_ON_HOST_FOR_INTEGERS(Xor, old ^ value)
SIL_ON_HOST(float, Add, old + value)
SIL_ON_HOST(double, Add, old + value)
SIL_ON_HOST(float, Exch, value)
SIL_ON_HOST(uint32, Inc, old >= value ? 0 : old + 1)
SIL_ON_HOST(uint32, Dec, old == 0 || old > value ? value : old - 1)

#undef SIL_ON_HOST_FOR_INTEGERS
#undef SIL_ON_HOST

#ifdef __CUDACC__
#define SIL_ON_DEVICE(name)                                                            \
  template <class Number>                                                              \
  __device__ Number gpu_uint64_atomic##name(Number* place, unsigned long long value) { \
    return atomic##name(reinterpret_cast<unsigned long long*>(place), value);          \
  }

SIL_ON_DEVICE(Add)
SIL_ON_DEVICE(Exch)
SIL_ON_DEVICE(Min)
SIL_ON_DEVICE(Max)
SIL_ON_DEVICE(And)
SIL_ON_DEVICE(Or)
SIL_ON_DEVICE(Xor)

#undef SIL_ON_DEVICE
#endif
