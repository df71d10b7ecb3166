// What launches and __global__ functions become. `k<<<g, b>>>(x)` is `(Launch(g, b), k(x))`, so the
// compiler picks the overload and converts the arguments as for any call. The body of `k` is
// `kernel_body("k", bound, [=]() mutable { ... })`, which queues the lambda for every thread.
#pragma once

#include <utility>

#include "../cuda_runtime_api.h"
#include "hooks.h"

#ifdef SILPIL_CPU_UNCHECKED
#include "../device_launch_parameters.h"
#endif

namespace silpil_cpu {

// While it lives, the next kernel that this thread calls is launched with it.
struct Launch {
  Launch(dim3 grid_size, dim3 block_size, size_t shared = 0, cudaStream_t queue = nullptr);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  dim3 grid;
  dim3 block;
  size_t shared_bytes;
  cudaStream_t stream;
  bool cooperative = false;
  bool submitted = false;
  cudaError_t status = cudaSuccess;
  Launch* outer;
};

// Each thread gets the parameters as bytes, with no constructor or destructor run, as on a GPU.
template <class Body>
void run_thread(const void* closure) {
  alignas(Body) unsigned char own[sizeof(Body)];
  __builtin_memcpy(own, sizeof(Body) <= sizeof(SmallClosure) ? &running_closure : closure,
                   sizeof(Body));
  thread_begins();
  (*reinterpret_cast<Body*>(own))();
}

#ifdef SILPIL_CPU_UNCHECKED
template <class Body>
__attribute__((flatten)) void sweep_block(const void* closure) {
  for (unsigned z = 0; z < blockDim.z && sweep_width != 0; ++z) {
    threadIdx.z = z;
    for (unsigned y = 0; y < blockDim.y && sweep_width != 0; ++y) {
      threadIdx.y = y;
      for (unsigned x = 0; x < sweep_width; ++x) {
        threadIdx.x = x;
        run_thread<Body>(closure);
      }
    }
  }
}
#define SILPIL_SWEEP_OF(Body) &sweep_block<Body>
#else
#define SILPIL_SWEEP_OF(Body) nullptr
#endif

template <class Body>
__attribute__((always_inline)) inline void kernel_body(const char* name, unsigned max_threads,
                                                       const Body& body) {
  const KernelCall call{name,  max_threads,  &run_thread<Body>,
                        &body, sizeof(Body), SILPIL_SWEEP_OF(Body)};
  submit_kernel(call);
}

constexpr unsigned launch_bound(unsigned threads = 0, unsigned /*blocks*/ = 0,
                                unsigned /*clusters*/ = 0) {
  return threads;
}

template <class T>
T& shared_as(SharedVariable* variable) {
  return *static_cast<T*>(shared_address(variable));
}

template <class T>
struct ElementBytes {
  static constexpr size_t value = sizeof(T);
};
template <class T, size_t N>
struct ElementBytes<T[N]> : ElementBytes<T> {};

template <class... Parameters, size_t... I>
void call_with(void (*kernel)(Parameters...), void** arguments, std::index_sequence<I...>) {
  kernel(*static_cast<Parameters*>(arguments[I])...);
}

template <class... Parameters>
cudaError_t launch(void (*kernel)(Parameters...), void** arguments, Launch&& configuration,
                   bool cooperative) {
  configuration.cooperative = cooperative;
  call_with(kernel, arguments, std::index_sequence_for<Parameters...>());
  return configuration.status;
}

[[noreturn]] inline cudaError_t launch(const void*, void**, Launch&&, bool) {
  unsupported("launching a kernel whose address was stored as a void pointer", Site{nullptr, 0});
}

}  // namespace silpil_cpu

// The toolchain drops a cast to void* from the first argument, since the types are needed.
template <class Kernel>
cudaError_t cudaLaunchKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes = 0, cudaStream_t stream = nullptr) {
  return silpil_cpu::launch(kernel, arguments, {grid, block, shared_bytes, stream}, false);
}
template <class Kernel>
cudaError_t cudaLaunchCooperativeKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes = 0, cudaStream_t stream = nullptr) {
  return silpil_cpu::launch(kernel, arguments, {grid, block, shared_bytes, stream}, true);
}
