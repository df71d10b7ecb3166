// cuSOLVER: the dense factorisations, with results laid out as LAPACK's.
#include <Eigen/Eigenvalues>
#include <Eigen/Householder>
#include <Eigen/SVD>

#include "target-agent/emulator/libraries/blas.h"

namespace sil::emulator {
namespace {

constexpr Statuses kSolverStatuses = {.bad_handle = 1, .bad_value = 3, .failed = 6};
using Part = DeviceMatrix::Part;

// Each object is the handle's stream.
Handles<cudaStream_t>& solver_handles() {
  // Never destroyed: the user's static destructors may destroy a handle.
  static auto& all = *new Handles<cudaStream_t>(sil_module::kCusolverHandles);
  return all;
}

int solver_call(const char* name, Handle handle, const std::function<void(cudaStream_t&)>& body) {
  return library_call(kSolverStatuses, name, [&](Device&) { body(solver_handles().at(handle)); });
}

// No work area is used. Its size is not zero, since code allocates it and checks the pointer.
int give_buffer_size(const char* name, Numbers /*numbers*/, Handle handle, int* elements) {
  return solver_call(name, handle, [&](cudaStream_t&) { *elements = 1; });
}

// `prepare` checks the arguments, and returns the work. That takes the zero of with_zero_of, and
// returns what goes to `info`.
template <class Prepare>
int enqueue_solver(const char* name, Numbers numbers, Handle handle, int* info,
                   const Prepare& prepare) {
  return solver_call(name, handle, [&](cudaStream_t stream) {
    enqueue_library_work(stream, name, [=, work = prepare()] {
      with_zero_of(numbers, [&](auto zero) {
        const Dense<double> status = Dense<double>::Constant(1, 1, work(zero));
        if (info != nullptr) DeviceMatrix::vector("info", Numbers::kInt32, info, 1).store(status);
      });
    });
  });
}

// The lower triangle of a Hermitian matrix, whichever is stored.
DeviceMatrix lower_of(Numbers numbers, const void* a, int n, int lda, int fill) {
  return DeviceMatrix::column_major("A", numbers, a, n, n, lda)
      .triangle(fill)
      .operated(fill == 0 ? 0 : 2);
}

// Eigen's own factorisations don't tell at which column they stopped, and `info` must.
int potrf(const char* name, Numbers numbers, Handle handle, int fill, int n, void* a, int lda,
          int* info) {
  return enqueue_solver(name, numbers, handle, info, [&] {
    return [n, lower = lower_of(numbers, a, n, lda, fill)]<class Number>(Number) {
      Dense<Number> l = lower.load<Number>();
      int column = 0;
      for (; column < n && std::real(l(column, column)) > 0; ++column) {
        l(column, column) = std::real(l(column, column));
        l.col(column).tail(n - column) /= std::sqrt(std::real(l(column, column)));
        for (int next = column + 1; next < n; ++next) {
          l.col(next).tail(n - next) -=
              l.col(column).tail(n - next) * Eigen::numext::conj(l(next, column));
        }
      }
      lower.store(l);
      return column == n ? 0 : column + 1;
    };
  });
}

int potrs(const char* name, Numbers numbers, Handle handle, int fill, int n, int count,
          const void* a, int lda, void* b, int ldb, int* info) {
  return enqueue_solver(name, numbers, handle, info, [&] {
    return
        [lower = lower_of(numbers, a, n, lda, fill),
         right = DeviceMatrix::column_major("B", numbers, b, n, count, ldb)]<class Number>(Number) {
          const Dense<Number> half =
              solve_triangle(lower.load<Number>(), Part::kLower, right.load<Number>());
          right.store(solve_triangle(lower.operated(2).load<Number>(), Part::kUpper, half));
          return 0;
        };
  });
}

// Returns what goes to `info`. Without `pivots`, no rows are swapped.
template <class Number>
int factorise_lu(const DeviceMatrix& matrix, int* pivots) {
  Dense<Number> lu = matrix.load<Number>();
  const Index m = matrix.rows;
  Dense<double> swaps(std::min(m, matrix.columns), 1);
  int first_zero = 0;
  for (int step = 0; step < swaps.size(); ++step) {
    const auto rest = lu.col(step).tail(m - step);
    Index best = 0;
    if (pivots != nullptr) (rest.real().cwiseAbs() + rest.imag().cwiseAbs()).maxCoeff(&best);
    lu.row(step).swap(lu.row(step + best));
    swaps(step) = static_cast<double>(step + best + 1);
    const Number pivot = lu(step, step);
    if (pivot == Number() && first_zero == 0) first_zero = step + 1;
    if (pivot == Number()) continue;
    const Index below = m - step - 1;
    lu.col(step).tail(below) /= pivot;
    for (int next = step + 1; next < matrix.columns; ++next)
      lu.col(next).tail(below) -= lu.col(step).tail(below) * Number(lu(step, next));
  }
  matrix.store(lu);
  if (pivots != nullptr)
    DeviceMatrix::vector("its pivots", Numbers::kInt32, pivots, swaps.size()).store(swaps);
  return first_zero;
}

int getrf(const char* name, Numbers numbers, Handle handle, int m, int n, void* a, int lda,
          int* pivots, int* info) {
  return enqueue_solver(name, numbers, handle, info, [&] {
    return [=, matrix = DeviceMatrix::column_major("A", numbers, a, m, n, lda)]<class Number>(
               Number) { return factorise_lu<Number>(matrix, pivots); };
  });
}

// cuBLAS has this one.
int getrf_batched(const char* name, Numbers numbers, Handle handle, int n, void* const* all,
                  int lda, int* pivots, int* infos, int count) {
  return blas_call(name, handle, [&](const Blas& blas) {
    demand(count >= 0, "its batch count is negative");
    const auto shape = DeviceMatrix::column_major("A", numbers, nullptr, n, n, lda);
    blas.enqueue(name, numbers, [=]<class Number>(Number) {
      require_on_device("an array of pointers", static_cast<const void*>(all),
                        count * sizeof(void*));
      Dense<double> statuses(count, 1);
      for (Index index = 0; index < count; ++index) {
        DeviceMatrix matrix = shape;
        matrix.start = all[index];
        statuses(index) =
            factorise_lu<Number>(matrix, pivots != nullptr ? pivots + index * n : nullptr);
      }
      if (infos != nullptr)
        DeviceMatrix::vector("info", Numbers::kInt32, infos, count).store(statuses);
    });
  });
}

template <class Number>
void swap_rows(Dense<Number>& matrix, const Dense<double>& pivots, bool undoes) {
  for (Index step = 0; step < pivots.size(); ++step) {
    const Index row = undoes ? pivots.size() - 1 - step : step;
    const auto other = static_cast<Index>(pivots(row)) - 1;
    if (other < 0 || other >= matrix.rows())
      throw BadAccess{cuda_fault(cudaErrorIllegalAddress, "a pivot is no row of the matrix")};
    matrix.row(row).swap(matrix.row(other));
  }
}

int getrs(const char* name, Numbers numbers, Handle handle, int op, int n, int count, const void* a,
          int lda, const int* pivots, void* b, int ldb, int* info) {
  return enqueue_solver(name, numbers, handle, info, [&] {
    return
        [=, matrix = DeviceMatrix::column_major("A", numbers, a, n, n, lda).operated(op),
         right = DeviceMatrix::column_major("B", numbers, b, n, count, ldb)]<class Number>(Number) {
          const Dense<double> swaps =
              DeviceMatrix::vector("its pivots", Numbers::kInt32, pivots, pivots != nullptr ? n : 0)
                  .load<double>();
          const Dense<Number> as_stored = matrix.load<Number>();
          Dense<Number> with_ones = as_stored;
          with_ones.diagonal().setOnes();
          Dense<Number> x = right.load<Number>();
          if (op == 0) swap_rows(x, swaps, false);
          x = solve_triangle(op == 0 ? with_ones : as_stored, Part::kLower, x);
          x = solve_triangle(op == 0 ? as_stored : with_ones, Part::kUpper, x);
          if (op != 0) swap_rows(x, swaps, true);
          right.store(x);
          return 0;
        };
  });
}

// Applies I - tau v v* to the columns of `target` from `first` on. The vector v is column `step`
// of `vectors` below the diagonal, after a one.
template <class Number>
void reflect(const Dense<Number>& vectors, Index step, Number tau, Dense<Number>& target,
             Index first) {
  Eigen::Matrix<Number, Eigen::Dynamic, 1> v = vectors.col(step).tail(vectors.rows() - step);
  v(0) = 1;
  for (Index column = first; column < target.cols(); ++column) {
    auto part = target.col(column).tail(v.size());
    part -= v * Number(tau * v.dot(part));
  }
}

int geqrf(const char* name, Numbers numbers, Handle handle, int m, int n, void* a, int lda,
          void* tau, int* info) {
  return enqueue_solver(name, numbers, handle, info, [&] {
    return
        [=, matrix = DeviceMatrix::column_major("A", numbers, a, m, n, lda)]<class Number>(Number) {
          Dense<Number> qr = matrix.load<Number>();
          Dense<Number> factors(std::min(m, n), 1);
          for (Index step = 0; step < factors.size(); ++step) {
            double diagonal = 0;
            qr.col(step).tail(m - step).makeHouseholderInPlace(factors(step), diagonal);
            qr(step, step) = diagonal;
            reflect(qr, step, factors(step), qr, step + 1);
          }
          matrix.store(qr);
          // Eigen's factors are the conjugates of LAPACK's.
          DeviceMatrix::vector("tau", numbers, tau, factors.size())
              .store(Dense<Number>(factors.conjugate()));
          return 0;
        };
  });
}

// Multiplies `target` from the left by the Q that geqrf left, or by its adjoint.
template <class Number>
void apply_q(const Dense<Number>& vectors, const Dense<Number>& tau, bool is_adjoint,
             Dense<Number>& target) {
  for (Index count = 0; count < tau.size(); ++count) {
    const Index step = is_adjoint ? count : tau.size() - 1 - count;
    reflect(vectors, step, is_adjoint ? Eigen::numext::conj(tau(step)) : tau(step), target, 0);
  }
}

int ormqr(const char* name, Numbers numbers, Handle handle, int is_right, int op, int m, int n,
          int k, const void* a, int lda, const void* tau, void* c, int ldc, int* info) {
  return enqueue_solver(name, numbers, handle, info, [&] {
    // C Q is the adjoint of Q* C*.
    const DeviceMatrix target =
        DeviceMatrix::column_major("C", numbers, c, m, n, ldc).operated(is_right != 0 ? 2 : 0);
    demand(k <= target.rows, "it has more reflections than rows");
    return [=, vectors = DeviceMatrix::column_major("A", numbers, a, target.rows, k,
                                                    lda)]<class Number>(Number) {
      Dense<Number> values = target.load<Number>();
      apply_q(vectors.load<Number>(), DeviceMatrix::vector("tau", numbers, tau, k).load<Number>(),
              (op != 0) != (is_right != 0), values);
      target.store(values);
      return 0;
    };
  });
}

int orgqr(const char* name, Numbers numbers, Handle handle, int m, int n, int k, void* a, int lda,
          const void* tau, int* info) {
  return enqueue_solver(name, numbers, handle, info, [&] {
    demand(m >= n && n >= k && k >= 0, "it needs m >= n >= k >= 0");
    return
        [=, matrix = DeviceMatrix::column_major("A", numbers, a, m, n, lda)]<class Number>(Number) {
          Dense<Number> q = Dense<Number>::Identity(m, n);
          apply_q(matrix.load<Number>(),
                  DeviceMatrix::vector("tau", numbers, tau, k).load<Number>(), false, q);
          matrix.store(q);
          return 0;
        };
  });
}

int syevd(const char* name, Numbers numbers, Handle handle, int wants_vectors, int fill, int n,
          void* a, int lda, void* values, int* info) {
  return enqueue_solver(name, numbers, handle, info, [&] {
    return [=, lower = lower_of(numbers, a, n, lda, fill)](auto) {
      if (n == 0) return 0;
      const Eigen::SelfAdjointEigenSolver<Dense<double>> found(lower.load<double>());
      DeviceMatrix::vector("W", numbers, values, n).store(Dense<double>(found.eigenvalues()));
      // The triangle is destroyed even if the vectors are not wanted.
      (wants_vectors != 0 ? DeviceMatrix::column_major("A", numbers, a, n, n, lda) : lower)
          .store(found.eigenvectors());
      return found.info() == Eigen::Success ? 0 : 1;
    };
  });
}

int gesvd(const char* name, Numbers numbers, Handle handle, char u_job, char vt_job, int m, int n,
          void* a, int lda, void* values, void* u, int ldu, void* vt, int ldvt, int* info) {
  return enqueue_solver(name, numbers, handle, info, [&] {
    demand(m >= n, "it has fewer rows than columns");
    if (u_job == 'O' || vt_job == 'O') refuse("gesvd with the job 'O'");
    const auto wanted = [&](char job, const char* part, void* start, int rows, int columns,
                            int leading) {
      demand(job == 'A' || job == 'S' || job == 'N', "a job is not 'A', 'S', 'O' or 'N'");
      return DeviceMatrix::column_major(part, numbers, start, job == 'N' ? 0 : rows, columns,
                                        job == 'N' ? 1 : leading);
    };
    return [=, matrix = DeviceMatrix::column_major("A", numbers, a, m, n, lda),
            left = wanted(u_job, "U", u, m, u_job == 'A' ? m : n, ldu),
            right = wanted(vt_job, "VT", vt, n, n, ldvt).operated(1)](auto) {
      if (n == 0) return 0;
      const Dense<double> given = matrix.load<double>();
      if (!given.allFinite()) return 1;
      const Eigen::JacobiSVD<Dense<double>, Eigen::HouseholderQRPreconditioner> found(
          given, Eigen::ComputeThinV | (u_job == 'A' ? Eigen::ComputeFullU : Eigen::ComputeThinU));
      // A is destroyed.
      matrix.store(found.matrixU());
      DeviceMatrix::vector("S", numbers, values, n).store(Dense<double>(found.singularValues()));
      left.store(found.matrixU());
      right.store(found.matrixV());
      return 0;
    };
  });
}

}  // namespace

extern "C" int cusolverDnCreate(Handle* handle) {
  return library_call(kSolverStatuses, __func__,
                      [&](Device&) { *handle = solver_handles().add(nullptr); });
}

extern "C" int cusolverDnDestroy(Handle handle) {
  return library_call(kSolverStatuses, __func__, [&](Device& state) {
    solver_handles().remove(handle);
    state.synchronize();
  });
}

extern "C" int cusolverDnSetStream(Handle handle, cudaStream_t stream) {
  return solver_call(__func__, handle, [&](cudaStream_t& own) { own = stream; });
}

extern "C" int cusolverDnGetStream(Handle handle, cudaStream_t* stream) {
  return solver_call(__func__, handle, [&](cudaStream_t& own) { *stream = own; });
}

#define SIL_BUFFER_SIZE(export_for, routine, ...)                \
  export_for(cusolverDn, routine##_bufferSize, give_buffer_size, \
             (Handle h, __VA_ARGS__, int* elements), (h, elements))
#define SIL_Q_ROUTINES(export_for, multiply, generate)                                          \
  SIL_BUFFER_SIZE(export_for, multiply, int, int, int, int, int, void*, int, void*, void*, int) \
  SIL_BUFFER_SIZE(export_for, generate, int, int, int, void*, int, void*)                       \
  export_for(cusolverDn, multiply, ormqr,                                                       \
             (Handle h, int side, int op, int m, int n, int k, const void* a, int lda,          \
              const void* tau, void* c, int ldc, void*, int, int* info),                        \
             (h, side, op, m, n, k, a, lda, tau, c, ldc, info))                                 \
      export_for(cusolverDn, generate, orgqr,                                                   \
                 (Handle h, int m, int n, int k, void* a, int lda, const void* tau, void*, int, \
                  int* info),                                                                   \
                 (h, m, n, k, a, lda, tau, info))

SIL_BUFFER_SIZE(SIL_EXPORT_ALL, potrf, int, int, void*, int)
SIL_BUFFER_SIZE(SIL_EXPORT_ALL, getrf, int, int, void*, int)
SIL_BUFFER_SIZE(SIL_EXPORT_ALL, geqrf, int, int, void*, int)
SIL_BUFFER_SIZE(SIL_EXPORT_REAL, syevd, int, int, int, void*, int, void*)
SIL_BUFFER_SIZE(SIL_EXPORT_REAL, gesvd, int, int)
SIL_Q_ROUTINES(SIL_EXPORT_REAL, ormqr, orgqr)
SIL_Q_ROUTINES(SIL_EXPORT_COMPLEX, unmqr, ungqr)

SIL_EXPORT_ALL(cusolverDn, potrf, potrf,
               (Handle h, int fill, int n, void* a, int lda, void*, int, int* info),
               (h, fill, n, a, lda, info))
SIL_EXPORT_ALL(cusolverDn, potrs, potrs,
               (Handle h, int fill, int n, int count, const void* a, int lda, void* b, int ldb,
                int* info),
               (h, fill, n, count, a, lda, b, ldb, info))
SIL_EXPORT_ALL(cusolverDn, getrf, getrf,
               (Handle h, int m, int n, void* a, int lda, void*, int* pivots, int* info),
               (h, m, n, a, lda, pivots, info))
SIL_EXPORT_ALL(cublas, getrfBatched, getrf_batched,
               (Handle h, int n, void* const* all, int lda, int* pivots, int* infos, int count),
               (h, n, all, lda, pivots, infos, count))
SIL_EXPORT_ALL(cusolverDn, getrs, getrs,
               (Handle h, int op, int n, int count, const void* a, int lda, const int* pivots,
                void* b, int ldb, int* info),
               (h, op, n, count, a, lda, pivots, b, ldb, info))
SIL_EXPORT_ALL(cusolverDn, geqrf, geqrf,
               (Handle h, int m, int n, void* a, int lda, void* tau, void*, int, int* info),
               (h, m, n, a, lda, tau, info))
SIL_EXPORT_REAL(cusolverDn, syevd, syevd,
                (Handle h, int job, int fill, int n, void* a, int lda, void* w, void*, int,
                 int* info),
                (h, job, fill, n, a, lda, w, info))
SIL_EXPORT_REAL(cusolverDn, gesvd, gesvd,
                (Handle h, char u_job, char vt_job, int m, int n, void* a, int lda, void* s,
                 void* u, int ldu, void* vt, int ldvt, void*, int, void*, int* info),
                (h, u_job, vt_job, m, n, a, lda, s, u, ldu, vt, ldvt, info))

}  // namespace sil::emulator
