// Stands in for GPU Coder's header of this name: labels for its profiler, which is not running.
#pragma once

#define MW_AT_LINE ""
#define MW_AT_LOCATION ""

template <class... Details>
void profileLoopStart(Details... /*details*/) {}
inline void profileLoopEnd() {}
