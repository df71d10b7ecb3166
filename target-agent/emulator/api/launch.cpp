// Launches, and what the API says about kernels.
#include "target-agent/emulator/api/launch.h"

#include <fmt/core.h>
#include <unwind.h>

#include <algorithm>
#include <cstring>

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
std::size_t check_shared(const Device& state, std::size_t dynamic_bytes, const void* kernel) {
  const std::size_t most = state.gpu().shared_bytes_of_block;
  std::size_t allowed = state.grants_all_shared_memory ? most : kDefaultSharedBytes;
  std::size_t total = allowed;
  if (const auto set = state.dynamic_shared_limits.find(kernel);
      set != state.dynamic_shared_limits.end()) {
    allowed = set->second;
    total = most;
  }
  if (dynamic_bytes > allowed) {
    throw ApiError{cudaErrorInvalidValue,
                   fmt::format("it asks for {} bytes of dynamic shared memory, and may have {}",
                               dynamic_bytes, allowed)};
  }
  return total;
}

// A warp gets its registers in units of 256, from one of four banks.
unsigned threads_that_fit(unsigned registers, unsigned of_each_thread) {
  const unsigned of_warp =
      sil::os::round_up(std::max<std::size_t>(of_each_thread, 1) * kWarpSize, 256);
  return registers / of_warp / 4 * 4 * kWarpSize;
}

void check_registers(const Device& state, const silpil_cpu::PtxKernel& kernel, dim3 block) {
  const unsigned most = threads_that_fit(state.gpu().registers_of_block, kernel.registers);
  if (block.x * block.y * block.z <= most) return;
  throw ApiError{cudaErrorLaunchOutOfResources,
                 fmt::format("its block is {}, and the {} registers that ptxas gives each thread "
                             "on sm_{} allow {} threads",
                             text_of(block), kernel.registers, state.code_architecture(), most)};
}

// What is known of a kernel before it runs, which is little unless it was translated from PTX.
cudaFuncAttributes attributes_of(const Device& state, const void* kernel) {
  const silpil_cpu::PtxKernel* translated = state.program ? state.program->kernel(kernel) : nullptr;
  require(state.program ? translated != nullptr : kernel != nullptr,
          cudaErrorInvalidDeviceFunction);
  const std::size_t fixed = translated != nullptr ? state.program->shared_bytes_of(*translated) : 0;
  const unsigned bound = translated != nullptr ? translated->max_threads : 0;
  const unsigned registers =
      translated != nullptr && translated->registers != 0 ? translated->registers : 32;
  const unsigned threads = std::min(bound != 0 ? bound : kMaxBlockThreads,
                                    threads_that_fit(state.gpu().registers_of_block, registers));
  const auto set = state.dynamic_shared_limits.find(kernel);
  return {.sharedSizeBytes = fixed,
          .maxThreadsPerBlock = static_cast<int>(threads),
          .numRegs = static_cast<int>(registers),
          .ptxVersion = static_cast<int>(state.code_architecture()),
          .binaryVersion = static_cast<int>(state.code_architecture()),
          .maxDynamicSharedSizeBytes = static_cast<int>(
              set == state.dynamic_shared_limits.end() ? kDefaultSharedBytes - fixed : set->second),
          .preferredShmemCarveout = cudaSharedmemCarveoutDefault};
}

std::vector<std::byte> packed_parameters(const silpil_cpu::PtxKernel& kernel, void** arguments) {
  std::vector<std::byte> packed(1);
  for (unsigned i = 0; i < kernel.parameters.count; ++i) {
    const silpil_cpu::PtxParameter& parameter = kernel.parameters.first[i];
    packed.resize(parameter.offset + parameter.bytes);
    require(arguments != nullptr && arguments[i] != nullptr);
    std::memcpy(packed.data() + parameter.offset, arguments[i], parameter.bytes);
  }
  return packed;
}

void enqueue_kernel(Device& state, KernelLaunch launch, cudaStream_t stream) {
  const auto* bytes = static_cast<const std::byte*>(launch.call.closure);
  state.enqueue_kernels(stream, [&state, launch,
                                 closure = std::vector(
                                     bytes, bytes + launch.call.closure_bytes)]() mutable {
    launch.call.closure = closure.data();
    std::optional<sil::v1::Fault> fault;
    state.repeats.run_if_needed(launch, state.memory, [&] { fault = Grid(launch, state).run(); });
    if (!fault) return;
    state.report(fault);
    state.sticky_error = fault->cuda_error() != 0 ? static_cast<cudaError_t>(fault->cuda_error())
                                                  : cudaErrorLaunchFailure;
  });
}

}  // namespace

silpil_cpu::Launch* sil::emulator::take_open_launch() {
  return innermost != nullptr && !std::exchange(innermost->submitted, true) ? innermost : nullptr;
}

cudaError_t sil::emulator::launch_translated(LoadedProgram& program,
                                             const silpil_cpu::PtxKernel& kernel,
                                             const void* in_host, const silpil_cpu::Launch& launch,
                                             void** arguments) {
  const auto queue = [&](Device& state) {
    check_shape(launch, kernel.max_threads);
    const dim3 block = launch.block;
    if (const auto [x, y, z] = kernel.required_block;
        x != 0 && (block.x != x || block.y != y || block.z != z)) {
      throw ApiError{cudaErrorInvalidValue, fmt::format("its block is {}, and must be {}",
                                                        text_of(block), text_of(uint3{x, y, z}))};
    }
    check_registers(state, kernel, block);
    const std::size_t limit = check_shared(state, launch.shared_bytes, in_host);
    const std::size_t fixed = program.shared_bytes_of(kernel);
    if (fixed > kDefaultSharedBytes || fixed + launch.shared_bytes > limit) {
      throw ApiError{cudaErrorInvalidValue,
                     fmt::format("it needs too much shared memory, {} static and {} dynamic bytes",
                                 fixed, launch.shared_bytes)};
    }
    const std::vector<std::byte> packed = packed_parameters(kernel, arguments);
    enqueue_kernel(state,
                   {{kernel.name, kernel.max_threads, kernel.run_threads, packed.data(),
                     packed.size(), nullptr},
                    launch.grid,
                    block,
                    launch.shared_bytes,
                    limit,
                    launch.cooperative,
                    &program,
                    &kernel,
                    program.shared_of(kernel),
                    program.description.is_checked},
                   launch.stream);
  };
  return api_call(queue, fmt::format("the launch of {}", kernel.name).c_str());
}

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
  Launch* launch = take_open_launch();
  const cudaError_t status = api_call(
      [&](Device& state) {
        require(launch != nullptr, cudaErrorMissingConfiguration);
        check_shape(*launch, call.max_threads);
        const void* kernel = state.dynamic_shared_limits.empty()
                                 ? nullptr
                                 : _Unwind_FindEnclosingFunction(inside_kernel);
        const std::size_t limit = check_shared(state, launch->shared_bytes, kernel);
        enqueue_kernel(
            state,
            {call, launch->grid, launch->block, launch->shared_bytes, limit, launch->cooperative},
            launch->stream);
      },
      fmt::format("the launch of {}", call.name).c_str());
  if (launch != nullptr) launch->status = status;
}

}  // namespace silpil_cpu

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return api_call([&](Device& state) {
    require(kernel != nullptr, cudaErrorInvalidDeviceFunction);
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
      require(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return;
    const std::size_t most =
        state.gpu().shared_bytes_of_block - attributes_of(state, kernel).sharedSizeBytes;
    if (value < 0 || static_cast<std::size_t>(value) > most) {
      throw ApiError{cudaErrorInvalidValue,
                     fmt::format("it asks for {} bytes of dynamic shared memory, and sm_{} has {}",
                                 value, state.architecture(), most)};
    }
    state.dynamic_shared_limits[kernel] = value;
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return api_call([&](Device& state) {
    require(attributes != nullptr);
    *attributes = attributes_of(state, kernel);
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache /*preference*/) {
  return api_call([&](Device&) { require(kernel != nullptr, cudaErrorInvalidDeviceFunction); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                          int threads, size_t shared_bytes) {
  return api_call([&](Device& state) {
    require(blocks != nullptr && threads > 0);
    const cudaFuncAttributes known = attributes_of(state, kernel);
    const std::size_t allowed = known.maxDynamicSharedSizeBytes;
    const std::size_t all_shared = known.sharedSizeBytes + shared_bytes;
    const std::size_t padded = sil::os::round_up(threads, kWarpSize);
    const sil::GpuLimits gpu = state.gpu();
    const unsigned room =
        std::min(gpu.threads_of_processor, threads_that_fit(kRegistersOfProcessor, known.numRegs));
    *blocks = threads > known.maxThreadsPerBlock || shared_bytes > allowed
                  ? 0
                  : std::min<std::size_t>(
                        {gpu.blocks_of_processor, room / padded,
                         gpu.shared_bytes_of_block / std::max<std::size_t>(all_shared, 1)});
  });
}
