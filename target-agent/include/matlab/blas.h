// Stands in for MATLAB's header of this name: plain loops for the real BLAS routines that host code
// in a MEX folder mostly calls. As in Fortran, every argument is a pointer. Strides are positive.
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#include <math.h>
#include <stddef.h>

#define SIL_SIZE const ptrdiff_t*
#define SIL_EACH(i, count) for (ptrdiff_t i = 0; i < (count); ++i)
#define SIL_IS_PLAIN(way) (*(way) == 'N' || *(way) == 'n')

#define SIL_BLAS(p, Real)                                                                         \
  static inline void p##axpy(SIL_SIZE n, const Real* a, const Real* x, SIL_SIZE dx, Real* y,      \
                             SIL_SIZE dy) {                                                       \
    SIL_EACH(i, *n) y[i * *dy] += *a * x[i * *dx];                                                \
  }                                                                                               \
  static inline Real p##dot(SIL_SIZE n, const Real* x, SIL_SIZE dx, const Real* y, SIL_SIZE dy) { \
    Real sum = 0;                                                                                 \
    SIL_EACH(i, *n) sum += x[i * *dx] * y[i * *dy];                                               \
    return sum;                                                                                   \
  }                                                                                               \
  static inline Real p##nrm2(SIL_SIZE n, const Real* x, SIL_SIZE dx) {                            \
    double norm = 0;                                                                              \
    SIL_EACH(i, *n) norm = hypot(norm, x[i * *dx]);                                               \
    return (Real)norm;                                                                            \
  }                                                                                               \
  static inline void p##scal(SIL_SIZE n, const Real* a, Real* x, SIL_SIZE dx) {                   \
    SIL_EACH(i, *n) x[i * *dx] *= *a;                                                             \
  }                                                                                               \
  static inline void p##copy(SIL_SIZE n, const Real* x, SIL_SIZE dx, Real* y, SIL_SIZE dy) {      \
    SIL_EACH(i, *n) y[i * *dy] = x[i * *dx];                                                      \
  }                                                                                               \
  static inline void p##gemm(const char* way_of_a, const char* way_of_b, SIL_SIZE m, SIL_SIZE n,  \
                             SIL_SIZE k, const Real* alpha, const Real* a, SIL_SIZE lda,          \
                             const Real* b, SIL_SIZE ldb, const Real* beta, Real* c,              \
                             SIL_SIZE ldc) {                                                      \
    const ptrdiff_t one = 1;                                                                      \
    const int is_a_plain = SIL_IS_PLAIN(way_of_a);                                                \
    const int is_b_plain = SIL_IS_PLAIN(way_of_b);                                                \
    SIL_EACH(j, *n) {                                                                             \
      SIL_EACH(i, *m) {                                                                           \
        const Real sum = p##dot(k, a + (is_a_plain ? i : i * *lda), is_a_plain ? lda : &one,      \
                                b + (is_b_plain ? j * *ldb : j), is_b_plain ? &one : ldb);        \
        Real* const to = c + i + j * *ldc;                                                        \
        *to = *alpha * sum + (*beta == 0 ? 0 : *beta * *to);                                      \
      }                                                                                           \
    }                                                                                             \
  }

SIL_BLAS(d, double)
SIL_BLAS(s, float)

#undef SIL_BLAS
#undef SIL_IS_PLAIN
#undef SIL_EACH
#undef SIL_SIZE
// NOLINTEND(bugprone-macro-parentheses)
