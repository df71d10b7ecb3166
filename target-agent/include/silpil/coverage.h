// Comes before the user's code in a build for coverage on the CPU target. It suits C and C++14.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier)
#ifdef __CUDACC__
// The compiler ignores these pragmas. They show the agent where device code is, through any macro.
#undef __device__
#undef __global__
#undef __shared__
#define __device__ _Pragma("silpil device")
#define __global__ _Pragma("silpil device") __global__
#define __shared__ _Pragma("silpil shared") __shared__
#endif

#ifdef __cplusplus
#define SIL_UNWATCHED __attribute__((weak, no_sanitize_thread, no_profile_instrument_function))
extern "C" {

void __gcov_dump();
SIL_UNWATCHED __attribute__((visibility("default"))) void sil_dump_counters() { __gcov_dump(); }

// Every thread updates the counters, which have 8 bytes. The worker must not take that for a race.
SIL_UNWATCHED void __wrap___tsan_read8(void* /*address*/) {}
SIL_UNWATCHED void __wrap___tsan_write8(void* /*address*/) {}
}
#undef SIL_UNWATCHED
#endif
// NOLINTEND(bugprone-reserved-identifier)
