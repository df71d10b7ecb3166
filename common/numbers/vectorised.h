#pragma once

// Marks a function whose loops are worth compiling for each vector width of x86-64. The results are
// the same bits on each, since contraction and reassociation are off. Under TSan, the code that
// picks the width would run before the sanitizer is ready, and crash.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define SIL_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define SIL_VECTORISED
#endif
