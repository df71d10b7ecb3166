// What the host code that nvcc generates calls, to register a program and to launch its kernels.
// The CUDA Toolkit's headers declare these, with the same layouts from CUDA 11 to 13.
#include <tuple>

#include "target-agent/emulator/api/launch.h"
#include "target-agent/emulator/checks/wording.h"

using namespace sil::emulator;

namespace {

// cudaLaunchConfig_t
struct LaunchShape {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  cudaStream_t stream;
};
struct LaunchAttribute {
  enum Id : int { kIgnore, kAccessPolicy, kCooperative, kSynchronizationPolicy, kPriority = 8 };

  Id id;
  alignas(8) int value[16];
};
struct LaunchConfiguration {
  LaunchShape shape;
  const LaunchAttribute* attributes;
  unsigned count;
};

// An argument of one launch may make another.
thread_local std::vector<LaunchShape> pushed_shapes;

unsigned module_of(void** handle) { return reinterpret_cast<std::uintptr_t>(handle) - 1; }

cudaError_t launch_by_stub(const void* stub, const LaunchShape& shape, void** arguments,
                           bool cooperative) {
  silpil_cpu::Launch launch(shape.grid, shape.block, shape.shared_bytes, shape.stream);
  launch.cooperative = cooperative;
  const silpil_cpu::PtxKernel* kernel = device().program ? device().program->kernel(stub) : nullptr;
  if (kernel == nullptr) return cudaErrorInvalidDeviceFunction;  // `launch` reports it.
  return launch_translated(*device().program, *kernel, stub, *take_open_launch(), arguments);
}

}  // namespace

void** silpil_cpu::register_module(const PtxProgram& program, unsigned module) {
  Device& state = device();
  if (!state.program) {
    state.program.emplace(program, state);
    state.streams.set_default_per_thread(program.has_default_stream_per_thread);
    cite_from({program.sites.first, program.sites.count});
  }
  return reinterpret_cast<void**>(std::uintptr_t{module} + 1);
}

void silpil_cpu::launch_ptx(const PtxKernel& kernel, void** arguments) {
  launch_translated(device().program.value(), kernel, &kernel, *take_open_launch(), arguments);
}

// NOLINTBEGIN(bugprone-reserved-identifier): nvcc's names.
extern "C" {

void __cudaRegisterFatBinaryEnd(void** /*module*/) {}
void __cudaUnregisterFatBinary(void** /*module*/) {}
char __cudaInitModule(void** /*module*/) { return 1; }

// Each of these three has further parameters, which the PTX tells as well.
void __cudaRegisterFunction(void** module, const void* stub, const char* symbol) {
  device().program->name_kernel(stub, module_of(module), symbol);
}

void __cudaRegisterVar(void** module, const void* in_host, const char* symbol) {
  device().program->name_variable(in_host, module_of(module), symbol);
}

void __cudaRegisterManagedVar(void** module, void** pointer, const char* symbol) {
  *pointer = device().program->find_variable(module_of(module), symbol).data();
  device().program->name_variable(*pointer, module_of(module), symbol);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  pushed_shapes.push_back({grid, block, shared, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared,
                                       cudaStream_t* stream) {
  return api_call(
      [&](Device&) {
        if (pushed_shapes.empty()) {
          // The worker itself launches the kernel of a `kernel` test.
          const silpil_cpu::Launch* open = take_open_launch();
          require(open != nullptr, cudaErrorMissingConfiguration);
          pushed_shapes.push_back({open->grid, open->block, open->shared_bytes, open->stream});
        }
        const LaunchShape shape = pushed_shapes.back();
        pushed_shapes.pop_back();
        std::tie(*grid, *block, *shared, *stream) =
            std::tie(shape.grid, shape.block, shape.shared_bytes, shape.stream);
      },
      "a launch");
}

// A kernel's handle is the address of its stub.
cudaError_t __cudaGetKernel(const void** handle, const void* stub) {
  *handle = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** arguments,
                               size_t shared, cudaStream_t stream) {
  return launch_by_stub(handle, {grid, block, shared, stream}, arguments, false);
}

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                             size_t shared, cudaStream_t stream) {
  return launch_by_stub(stub, {grid, block, shared, stream}, arguments, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                                        size_t shared, cudaStream_t stream) {
  return launch_by_stub(stub, {grid, block, shared, stream}, arguments, true);
}

cudaError_t cudaLaunchKernelExC(const LaunchConfiguration* launch, const void* stub,
                                void** arguments) {
  if (launch == nullptr) return api_call([](Device&) { require(false); });
  bool cooperative = false;
  for (const LaunchAttribute& attribute : std::span(launch->attributes, launch->count)) {
    if (attribute.id == LaunchAttribute::kCooperative) cooperative = attribute.value[0] != 0;
    if (attribute.id > LaunchAttribute::kSynchronizationPolicy &&
        attribute.id != LaunchAttribute::kPriority)
      refuse("launch attribute " + std::to_string(attribute.id));
  }
  return launch_by_stub(stub, launch->shape, arguments, cooperative);
}
}
// NOLINTEND(bugprone-reserved-identifier)
