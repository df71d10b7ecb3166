// A stand-in for libcuda.so.1 that behaves like an Orin. Its memory is the CPU's, its streams are
// threads, and it runs the kernels that kernels.cpp knows by name.
//
//   FAKE_CUDA_INIT       what cuInit returns
//   FAKE_CUDA_VERSION    the driver's: 12060
//   FAKE_CUDA_COUNT      how many GPUs there are. All are Orins but number 7
//   FAKE_CUDA_CAPABILITY their compute capability: 87
//   FAKE_CUDA_ATTRIBUTE_17, and so on: the value of that attribute
//   FAKE_CUDA_MEMORY     in MiB
//   FAKE_CUDA_FAULT      the error that an illegal or misaligned address gives
//   FAKE_CUDA_EXCLUSIVE  a file. The process with the one context locks it. It gets a "+" for each
//                        context, and a "!" for each that is refused
//   FAKE_CUDA_SLOWDOWN   stretches each delay, so that it outlasts a busy machine's own
//   FAKE_CUDA_BROKEN     what does not work, although the driver says that it does
//   FAKE_CUDA_EXECUTOR   the program of ../executor, which then runs the PTX of users' kernels
//   FAKE_CUDA_FOLDER     for its files
#pragma once

#include <array>
#include <functional>
#include <string>

#include "target-agent/cuda/driver.h"

namespace fake {

using sil::cuda::Address;

int setting(const std::string& name, int otherwise);
int attribute(int which);
bool is_broken(const std::string& part);

// Loses the context.
struct Fault {
  int status;
};

// Where the device finds a range. Throws Fault.
std::byte* reach(Address start, std::size_t bytes);

// Whether it is neither the device's nor pinned.
bool is_pageable(Address start);

// As on an Orin, the CPU then faults on any managed memory.
void close_managed_memory(bool closed);

// For the executor: "memory DESCRIPTOR ADDRESS BYTES OFFSET" for each range that it may touch.
std::string list_usable_memory();
// The byte that shared memory was last filled with.
unsigned shared_poison();
bool has_executor();

struct Module;
struct Kernel {
  std::string name;
  Module* module;
};
// The grid, the block, and the bytes of dynamic shared memory.
using Shape = std::array<unsigned, 7>;

// The work of one launch, with its arguments copied. Empty for a kernel that is not known.
std::function<void()> kernel_for(const Kernel& kernel, const Shape& shape, void** arguments);
std::function<void()> executed_kernel(const Kernel& kernel, const Shape& shape, void** arguments);

}  // namespace fake

// Those that the stand-in for the CUDA runtime calls.
extern "C" {
int cuCtxSynchronize();
int cuStreamCreate(void** stream, unsigned flags);
int cuStreamSynchronize(void* stream);
int cuMemAlloc_v2(fake::Address* start, std::size_t bytes);
int cuMemAllocManaged(fake::Address* start, std::size_t bytes, unsigned flags);
int cuMemHostAlloc(void** start, std::size_t bytes, unsigned flags);
int cuMemFree_v2(fake::Address start);
int cuMemcpyAsync(fake::Address to, fake::Address from, std::size_t bytes, void* stream);
int cuMemsetD8Async(fake::Address start, unsigned char value, std::size_t bytes, void* stream);
int cuModuleLoadData(fake::Module** module, const char* image);
int cuModuleGetFunction(fake::Kernel** kernel, fake::Module* module, const char* name);
int cuLaunchKernel(const fake::Kernel* kernel, unsigned columns, unsigned rows, unsigned layers,
                   unsigned width, unsigned height, unsigned depth, unsigned shared_bytes,
                   void* stream, void** arguments, void**);
}
