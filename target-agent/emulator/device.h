#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/base/jetsons.h"
#include "target-agent/emulator/faults.h"
#include "target-agent/emulator/include/cuda_runtime_api.h"
#include "target-agent/emulator/memory/address_space.h"
#include "target-agent/emulator/memory/images.h"
#include "target-agent/emulator/memory/loaded_program.h"
#include "target-agent/emulator/schedule/capture.h"
#include "target-agent/emulator/schedule/repeats.h"
#include "target-agent/emulator/schedule/stacks.h"
#include "target-agent/emulator/schedule/streams.h"

namespace sil::emulator {

// Thrown inside an API call, which then returns `error`.
struct ApiError {
  cudaError_t error;
  std::string reason;
};

inline void require(bool condition, cudaError_t error = cudaErrorInvalidValue,
                    const char* reason = "") {
  if (!condition) throw ApiError{error, reason};
}

struct Event {
  unsigned flags = 0;
  // Both are null until it is recorded.
  std::shared_ptr<Work> work;
  std::shared_ptr<std::chrono::steady_clock::time_point> time;
  // Instead, if it was last recorded in a capture.
  std::weak_ptr<Capture> capture;
  Capture::Ends captured_after;
};

// The state behind the CUDA runtime API. The API has no handle for it, so there is one a process.
struct Device : AddressSpace {
  // These throw ApiError for a bad handle.
  Stream& stream(cudaStream_t handle);
  const Image& array(const void* handle);
  // Where the variable lies that host code names by this address.
  std::byte* address_of_symbol(const void* symbol) const;

  // Null unless the stream is being captured.
  [[nodiscard]] std::shared_ptr<Capture> capture_of(const Stream& stream) const;
  // Spoils the captures that the call would disturb, and throws ApiError if there is one. Without a
  // stream, the call concerns them all.
  void forbid_in_capture(const Stream* stream = nullptr);

  // Queues work, which is skipped once a kernel has failed.
  void enqueue(cudaStream_t handle, std::function<void()> action);
  // The same for work that runs kernels.
  void enqueue_kernels(cudaStream_t handle, std::function<void()> action);
  // These throw ApiError if a kernel has failed.
  void synchronize(cudaStream_t handle);
  void synchronize();
  void require_health() const { require(sticky_error == cudaSuccess, sticky_error); }

  // Both give 80 for sm_80. nvcc no longer builds for the older Jetsons, so they may differ.
  [[nodiscard]] unsigned code_architecture() const {
    return program ? program->description.architecture : 80;
  }
  [[nodiscard]] unsigned architecture() const {
    return jetson != nullptr ? jetson->architecture : code_architecture();
  }
  [[nodiscard]] GpuLimits gpu() const { return jetson != nullptr ? jetson->limits : GpuLimits(); }

  // Whether the run waives it, which is then noted.
  bool waives(const v1::Fault& fault);
  // Keeps the first fault of each kind that is not waived.
  void report(std::optional<v1::Fault> fault);
  // Likewise, for what correct code may do too. It explains a failure, but is none by itself.
  void suspect(v1::Fault fault);

  // Held by every API call, and so while any kernel runs.
  std::recursive_mutex mutex;
  v1::Run run;
  std::vector<v1::Fault> faults;
  // They are marked as tentative, which tells the host to hold them back.
  std::vector<v1::Fault> suspicions;
  std::set<unsigned> waived;
  // After a kernel has failed, every call returns this.
  cudaError_t sticky_error = cudaSuccess;

  StackPool stacks;
  Streams streams;
  std::map<cudaEvent_t, Event> events;
  std::uintptr_t next_event = 0x100;
  std::vector<std::shared_ptr<Capture>> captures;
  // By handle, the executable ones among them.
  std::map<std::uintptr_t, Graph> graphs;
  std::uintptr_t graphs_made = 0;
  std::map<const void*, Image> arrays;
  // Texture and surface objects.
  std::map<unsigned long long, ImageView> views;
  unsigned long long views_made = 0;
  // Only if the loaded build was translated from PTX.
  std::optional<LoadedProgram> program;
  // What the code has loaded through the driver API.
  std::list<LoadedProgram> modules;
  Repeats repeats;
  // Of the API, so far.
  std::uint64_t calls = 0;
  // Null unless the loaded build is for one.
  const Jetson* jetson = nullptr;
  // Launched, but not run yet. A graph counts as one.
  std::size_t queued_kernels = 0;
  // The kernels of the loaded build that have been split among the cores in vain.
  std::set<const void*> unsplittable;
  // By kernel, as set by cudaFuncSetAttribute.
  std::map<const void*, std::size_t> dynamic_shared_limits;
  // In a `kernel` test the harness is the launcher, and asks for whatever the test needs.
  bool grants_all_shared_memory = false;
  unsigned flags = 0;
  std::map<cudaLimit, std::size_t> limits;
};

Device& device();

// What cudaGetLastError gives this system thread.
cudaError_t& last_error();

// Ends the run and the worker, since the user's code can't go on without `construct`.
[[noreturn]] void refuse(const std::string& construct, silpil_cpu::Site site = {});

// Runs the body of an API call, and keeps the error that it throws as CUDA does. All errors but
// "not ready" and "out of memory" fail the run too, whatever the caller does about them.
cudaError_t api_call(const std::function<void(Device&)>& body,
                     const char* name = __builtin_FUNCTION());

}  // namespace sil::emulator
