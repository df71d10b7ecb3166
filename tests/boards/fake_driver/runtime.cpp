// As much of the CUDA runtime as a small entry needs. Link that with `-cudart none -lcuda`.
#include <map>

#include "tests/boards/fake_driver/fake.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the runtime's names.
namespace {

using fake::Address;

struct Dim3 {
  unsigned x, y, z;
};

struct Configuration {
  Dim3 grid;
  Dim3 block;
  unsigned shared_bytes;
  void* stream;
};

struct FatbinWrapper {
  int magic;
  int version;
  const char* image;
};
thread_local Configuration pushed;

// By the function that launches it.
auto& kernels = *new std::map<const void*, fake::Kernel*>;

}  // namespace

extern "C" {

fake::Module* __cudaRegisterFatBinary(const FatbinWrapper* wrapper) {
  fake::Module* module = nullptr;
  cuModuleLoadData(&module, wrapper->image);
  return module;
}
void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary() {}
void __cudaRegisterVar() {}
char __cudaInitModule() { return 1; }

void __cudaRegisterFunction(fake::Module* module, const void* launcher, const char* name) {
  cuModuleGetFunction(&kernels[launcher], module, name);
}

int __cudaPushCallConfiguration(Dim3 grid, Dim3 block, std::size_t shared, void* stream) {
  pushed = {grid, block, static_cast<unsigned>(shared), stream};
  return 0;
}

int __cudaPopCallConfiguration(Dim3* grid, Dim3* block, std::size_t* shared, void** stream) {
  *grid = pushed.grid;
  *block = pushed.block;
  *shared = pushed.shared_bytes;
  *stream = pushed.stream;
  return 0;
}

int cudaLaunchKernel(const void* launcher, Dim3 grid, Dim3 block, void** arguments,
                     std::size_t shared, void* stream) {
  return cuLaunchKernel(kernels.at(launcher), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                        shared, stream, arguments, nullptr);
}

// CUDA 13 launches by these two.
int __cudaGetKernel(const void** kernel, const void* launcher) {
  *kernel = launcher;
  return 0;
}
int __cudaLaunchKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments,
                       std::size_t shared, void* stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
}

// It knows no variables.
int cudaGetSymbolAddress(void** /*address*/, const void* /*symbol*/) { return 13; }

int cudaGetLastError() { return 0; }
int cudaPeekAtLastError() { return 0; }
const char* cudaGetErrorName(int /*code*/) { return "cudaErrorUnknown"; }
const char* cudaGetErrorString(int /*code*/) { return "unknown error"; }

int cudaDeviceSynchronize() { return cuCtxSynchronize(); }
int cudaStreamCreateWithFlags(void** stream, unsigned flags) {
  return cuStreamCreate(stream, flags);
}
int cudaStreamSynchronize(void* stream) { return cuStreamSynchronize(stream); }

int cudaMalloc(Address* start, std::size_t bytes) { return cuMemAlloc_v2(start, bytes); }
int cudaHostAlloc(void** start, std::size_t bytes) { return cuMemHostAlloc(start, bytes, 0); }
int cudaMallocHost(void** start, std::size_t bytes) { return cuMemHostAlloc(start, bytes, 0); }
int cudaMallocManaged(Address* start, std::size_t bytes, unsigned flags) {
  return cuMemAllocManaged(start, bytes, flags);
}
int cudaFree(Address start) { return cuMemFree_v2(start); }

int cudaMemset(Address start, int value, std::size_t bytes) {
  return cuMemsetD8Async(start, value, bytes, nullptr);
}
int cudaMemcpyAsync(Address to, Address from, std::size_t bytes, int /*kind*/, void* stream) {
  return cuMemcpyAsync(to, from, bytes, stream);
}
}
// NOLINTEND(bugprone-reserved-identifier)
