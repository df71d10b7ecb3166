#include "target-agent/cuda/provoke.h"

#include <array>

#include "target-agent/cuda/device.h"

namespace sil::cuda {
namespace {

// Each gets one unset word. None harms a device that no tool watches: allocations are far larger.
constexpr const char* kFaultyKernels = R"(
.version 6.0
.target sm_50
.address_size 64

.visible .entry memcheck(.param .u64 word) {
  .reg .b64 %word;
  ld.param.u64 %word, [word];
  st.global.u32 [%word+4], 1;
  ret;
}

.visible .entry initcheck(.param .u64 word) {
  .reg .b64 %word;
  .reg .b32 %value;
  ld.param.u64 %word, [word];
  ld.volatile.global.u32 %value, [%word];
  add.u32 %value, %value, 1;
  st.global.u32 [%word], %value;
  ret;
}

.visible .entry racecheck(.param .u64 word) {
  .shared .align 4 .b32 common;
  .reg .b64 %word;
  .reg .b32 %value;
  ld.param.u64 %word, [word];
  mov.u32 %value, %tid.x;
  st.volatile.shared.u32 [common], %value;
  ld.volatile.shared.u32 %value, [common];
  st.global.u32 [%word], %value;
  ret;
}

// Thread 16 waits with a mask that leaves it out.
.visible .entry synccheck(.param .u64 word) {
  .reg .pred %named, %leaves;
  .reg .b64 %word;
  .reg .b32 %thread, %mask;
  ld.param.u64 %word, [word];
  mov.u32 %thread, %tid.x;
  setp.lt.u32 %named, %thread, 16;
  vote.sync.ballot.b32 %mask, %named, 0xffffffff;
  setp.gt.u32 %leaves, %thread, 16;
  @%leaves ret;
  st.volatile.global.u32 [%word], %thread;
  bar.warp.sync %mask;
  st.volatile.global.u32 [%word], %mask;
  ret;
}
)";

constexpr unsigned kThreads = 64;

}  // namespace

void provoke(const std::string& sanitizer) {
  open_context();
  Module module = nullptr;
  Kernel kernel = nullptr;
  Address word = 0;
  check(driver().cuModuleLoadData(&module, kFaultyKernels), "load the faulty kernels");
  check(driver().cuModuleGetFunction(&kernel, module, sanitizer.c_str()), "find a faulty kernel");
  check(driver().cuMemAlloc(&word, 4), "allocate device memory");
  std::array<void*, 1> arguments = {&word};
  check(driver().cuLaunchKernel(kernel, 1, 1, 1, kThreads, 1, 1, 0, nullptr, arguments.data(),
                                nullptr),
        "launch a faulty kernel");
  driver().cuCtxSynchronize();
  close_context();
}

}  // namespace sil::cuda
