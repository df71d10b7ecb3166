// Launches, and what the API says about kernels.
#include <fmt/core.h>
#include <unwind.h>

#include <algorithm>

#include "target-agent/emulator/device.h"
#include "target-agent/emulator/include/silpil_cpu/launch.h"
#include "target-agent/emulator/schedule/grid.h"

using namespace sil::emulator;

namespace {

// No GPU holds this many threads at once.
constexpr double kBeyondAnyGpu = 1 << 22;

thread_local silpil_cpu::Launch* innermost = nullptr;

void check_shape(const silpil_cpu::Launch& launch, unsigned bound) {
  const dim3 grid = launch.grid;
  const dim3 block = launch.block;
  const double threads = 1.0 * block.x * block.y * block.z;
  if (threads == 0 || threads > kMaxBlockThreads || block.z > kMaxBlockDepth) {
    throw ApiError{cudaErrorInvalidConfiguration,
                   fmt::format("its block is {}, and a block has 1 to {} threads, at most {} deep",
                               text_of(block), kMaxBlockThreads, kMaxBlockDepth)};
  }
  const double blocks = 1.0 * grid.x * grid.y * grid.z;
  if (blocks == 0 || grid.x > kMaxGridWidth || std::max(grid.y, grid.z) > kMaxGridHeight) {
    throw ApiError{cudaErrorInvalidConfiguration,
                   fmt::format("its grid is {}, and a grid is (1, 1, 1) to ({}, {}, {})",
                               text_of(grid), kMaxGridWidth, kMaxGridHeight, kMaxGridHeight)};
  }
  if (bound != 0 && threads > bound) {
    throw ApiError{cudaErrorInvalidValue,
                   fmt::format("its block is {}, and its __launch_bounds__ allow {} threads",
                               text_of(block), bound)};
  }
  require(!launch.cooperative || blocks * threads < kBeyondAnyGpu,
          cudaErrorCooperativeLaunchTooLarge, "no GPU can run all its blocks at once");
  if (launch.cooperative && blocks * threads > kMaxResidentThreads) {
    refuse(fmt::format("cooperative launches of more than {} threads", kMaxResidentThreads));
  }
}

// Returns the limit on static and dynamic shared memory together.
std::size_t check_shared(const Device& state, std::size_t dynamic_bytes, void* inside_kernel) {
  std::size_t allowed = state.grants_all_shared_memory ? kMaxSharedBytes : kDefaultSharedBytes;
  std::size_t total = allowed;
  if (!state.dynamic_shared_limits.empty()) {
    const auto set = state.dynamic_shared_limits.find(_Unwind_FindEnclosingFunction(inside_kernel));
    if (set != state.dynamic_shared_limits.end()) {
      allowed = set->second;
      total = kMaxSharedBytes;
    }
  }
  if (dynamic_bytes > allowed) {
    throw ApiError{cudaErrorInvalidValue,
                   fmt::format("it asks for {} bytes of dynamic shared memory, and may have {}",
                               dynamic_bytes, allowed)};
  }
  return total;
}

std::size_t dynamic_shared_limit(const Device& state, const void* kernel) {
  require(kernel != nullptr, cudaErrorInvalidDeviceFunction);
  const auto set = state.dynamic_shared_limits.find(kernel);
  return set == state.dynamic_shared_limits.end() ? kDefaultSharedBytes : set->second;
}

void enqueue_kernel(Device& state, KernelLaunch launch, cudaStream_t stream) {
  const auto* bytes = static_cast<const std::byte*>(launch.call.closure);
  state.enqueue(
      stream,
      [&state, launch, closure = std::vector(bytes, bytes + launch.call.closure_bytes)]() mutable {
        launch.call.closure = closure.data();
        const auto fault = Grid(launch, state).run();
        if (!fault) return;
        state.report(fault);
        state.sticky_error = fault->cuda_error() != 0
                                 ? static_cast<cudaError_t>(fault->cuda_error())
                                 : cudaErrorLaunchFailure;
      });
}

}  // namespace

namespace silpil_cpu {

Launch::Launch(dim3 grid_size, dim3 block_size, size_t shared, cudaStream_t queue)
    : grid(grid_size),
      block(block_size),
      shared_bytes(shared),
      stream(queue),
      outer(std::exchange(innermost, this)) {
  if (Grid::running() != nullptr) refuse("dynamic parallelism (a launch in device code)");
}

// NOLINTNEXTLINE(bugprone-exception-escape): fmt has checked its format at compile time.
Launch::~Launch() {
  innermost = outer;
  if (submitted) return;
  api_call(
      [](Device&) {
        require(false, cudaErrorInvalidDeviceFunction, "the function is not __global__");
      },
      "a launch");
}

void submit_kernel(const KernelCall& call) {
  void* inside_kernel = __builtin_return_address(0);
  Launch* launch = innermost != nullptr && !innermost->submitted ? innermost : nullptr;
  const cudaError_t status = api_call(
      [&](Device& state) {
        require(launch != nullptr, cudaErrorMissingConfiguration);
        check_shape(*launch, call.max_threads);
        const std::size_t limit = check_shared(state, launch->shared_bytes, inside_kernel);
        enqueue_kernel(
            state,
            {call, launch->grid, launch->block, launch->shared_bytes, limit, launch->cooperative},
            launch->stream);
      },
      fmt::format("the launch of {}", call.name).c_str());
  if (launch == nullptr) return;
  launch->submitted = true;
  launch->status = status;
}

}  // namespace silpil_cpu

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return api_call([&](Device& state) {
    require(kernel != nullptr, cudaErrorInvalidDeviceFunction);
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
      require(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return;
    require(value >= 0 && static_cast<std::size_t>(value) <= kMaxSharedBytes);
    state.dynamic_shared_limits[kernel] = value;
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return api_call([&](Device& state) {
    require(attributes != nullptr);
    const std::size_t allowed = dynamic_shared_limit(state, kernel);
    *attributes = {.maxThreadsPerBlock = kMaxBlockThreads,
                   .numRegs = 32,
                   .ptxVersion = 80,
                   .binaryVersion = 80,
                   .maxDynamicSharedSizeBytes = static_cast<int>(allowed)};
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache /*preference*/) {
  return api_call([&](Device&) { require(kernel != nullptr, cudaErrorInvalidDeviceFunction); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                          int threads, size_t shared_bytes) {
  return api_call([&](Device& state) {
    require(blocks != nullptr && threads > 0);
    const std::size_t allowed = dynamic_shared_limit(state, kernel);
    const std::size_t padded = sil::os::round_up(threads, kWarpSize);
    *blocks =
        padded > kMaxBlockThreads || shared_bytes > allowed
            ? 0
            : std::min<std::size_t>({kBlocksPerProcessor, kThreadsPerProcessor / padded,
                                     kMaxSharedBytes / std::max<std::size_t>(shared_bytes, 1)});
  });
}
