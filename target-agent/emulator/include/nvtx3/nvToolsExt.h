// NVTX's plain marks and ranges. As without a profiler, they do nothing. Valid as C and as C++.
#pragma once

#include <stdint.h>

typedef uint64_t nvtxRangeId_t;  // NOLINT(modernize-use-using)

static inline void nvtxMarkA(const char* text) { (void)text; }
static inline int nvtxRangePushA(const char* text) { return (void)text, 0; }
static inline int nvtxRangePop(void) { return 0; }
static inline nvtxRangeId_t nvtxRangeStartA(const char* text) { return (void)text, 0; }
static inline void nvtxRangeEnd(nvtxRangeId_t range) { (void)range; }

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
