#include "target-agent/cuda/cupti.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

#include "target-agent/cuda/cupti_records.h"
#include "target-agent/cuda/driver.h"

namespace sil::cuda::cupti {
namespace {
using Span = v1::Timeline::Span;

constexpr std::size_t kBufferBytes = std::size_t{1} << 20;
// Bounds the memory that an entry with very many launches takes.
constexpr std::size_t kMostRecords = 1'000'000;

struct Ends {
  const void* to;
  const void* from;
};

struct Compiled {
  int registers = 0;
  int local_bytes = 0;
};

// CUPTI calls back from any thread, and with no argument of ours.
struct State {
  void* library = nullptr;
  void* subscriber = nullptr;
  std::vector<ActivityKind> enabled;

  std::mutex mutex;  // Guards what follows.
  std::vector<Record> records;
  std::map<std::uint32_t, Span> open_ranges;
  // By correlation.
  std::map<std::uint32_t, Ends> copies;
  // By the kernel's name.
  std::map<std::string, Compiled, std::less<>> kernels;
};

// Never destroyed, since CUPTI may call back while the process ends.
State& state() {
  static auto* const only = new State;
  return *only;
}

template <class... Arguments>
int try_call(const char* name, Arguments... arguments) {
  void* function = ::dlsym(state().library, name);
  if (function == nullptr) throw Unavailable(fmt::format("CUPTI lacks {}", name));
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  const int status = try_call(name, arguments...);
  if (status == 0) return;
  const char* text = "an unknown error";
  try_call("cuptiGetResultString", status, &text);
  throw Unavailable(fmt::format("CUPTI answers {}", text));
}

template <class Raw>
Record record_of(Span::Kind kind, const Raw& raw, std::uint32_t lane) {
  Record record;
  record.span.set_kind(kind);
  record.span.set_start(raw.start);
  record.span.set_end(raw.end);
  record.span.set_lane(lane);
  record.span.set_correlation(raw.correlation);
  return record;
}

Record record_of(const KernelRecord& raw) {
  Record record = record_of(Span::KERNEL, raw, raw.stream);
  record.span.set_name(raw.name != nullptr ? raw.name : "");
  record.span.set_blocks(1ULL * raw.grid[0] * raw.grid[1] * raw.grid[2]);
  record.span.set_threads(raw.block[0] * raw.block[1] * raw.block[2]);
  record.registers = raw.registers;
  record.local_bytes = raw.local_bytes;
  if (const auto known = state().kernels.find(record.span.name()); known != state().kernels.end()) {
    record.registers = known->second.registers;
    record.local_bytes = known->second.local_bytes;
  }
  record.shared_bytes = raw.static_shared + raw.dynamic_shared;
  return record;
}

Record record_of(const TransferRecord& raw) {
  Record record = record_of(raw.kind == kCopy ? Span::COPY : Span::FILL, raw, raw.stream);
  record.span.set_bytes(raw.bytes);
  if (raw.kind != kCopy) return record;
  const bool goes_up = raw.direction == kHostToDevice || raw.direction == kHostToArray;
  const bool goes_down = raw.direction == kDeviceToHost || raw.direction == kArrayToHost;
  record.span.set_direction(goes_up ? Span::TO_DEVICE : goes_down ? Span::TO_HOST : Span::OTHER);
  record.span.set_is_pageable(raw.source == kPageable || raw.destination == kPageable);
  if (const auto ends = state().copies.extract(raw.correlation); ends && (goes_up || goes_down)) {
    record.span.set_host_address(
        reinterpret_cast<std::uintptr_t>(goes_up ? ends.mapped().from : ends.mapped().to));
  }
  return record;
}

Record record_of(const CallRecord& raw) {
  Record record = record_of(Span::CUDA_CALL, raw, raw.thread);
  const char* name = "";
  try_call("cuptiGetCallbackName", raw.kind == kRuntimeCall ? kRuntimeDomain : kDriverDomain,
           raw.function, &name);
  record.span.set_name(name);
  return record;
}

void add_marker(const MarkerRecord& raw) {
  Span span;
  if (auto opened = state().open_ranges.extract(raw.id)) {
    span = std::move(opened.mapped());
  } else if ((raw.flags & (kRangeStart | kInstant)) != 0) {
    span.set_kind(Span::NVTX_RANGE);
    span.set_name(raw.name != nullptr ? raw.name : "");
    span.set_start(raw.time);
    span.set_lane(raw.thread);
  } else {
    return;
  }
  span.set_end(raw.time);
  if ((raw.flags & kRangeStart) != 0) {
    state().open_ranges[raw.id] = std::move(span);
  } else {
    state().records.push_back({std::move(span)});
  }
}

void add(const ActivityKind* raw) {
  std::vector<Record>& records = state().records;
  if (records.size() >= kMostRecords) return;
  switch (*raw) {
    case kKernel: return records.push_back(record_of(*reinterpret_cast<const KernelRecord*>(raw)));
    case kCopy:
    case kFill: return records.push_back(record_of(*reinterpret_cast<const TransferRecord*>(raw)));
    case kDriverCall:
    case kRuntimeCall:
      return records.push_back(record_of(*reinterpret_cast<const CallRecord*>(raw)));
    case kMarker: return add_marker(*reinterpret_cast<const MarkerRecord*>(raw));
  }
}

void give_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::calloc(kBufferBytes, 1));
  *bytes = *buffer != nullptr ? kBufferBytes : 0;
  *most_records = 0;
}

void take_buffer(void* /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                 std::size_t /*room*/, std::size_t bytes) {
  const std::scoped_lock lock(state().mutex);
  for (const ActivityKind* raw = nullptr;
       bytes > 0 && try_call("cuptiActivityGetNextRecord", buffer, bytes, &raw) == 0;) {
    add(raw);
  }
  std::free(buffer);
}

// A kernel's record has what the driver reserved for it, rather than what the compiler asked for.
void note_kernel(const char* name, Kernel handle) {
  if (const std::scoped_lock lock(state().mutex); name == nullptr || state().kernels.contains(name))
    return;
  const auto ask = [&](int& value, KernelAttribute which) {
    // From CUDA 12 on, the runtime launches by a handle of another kind.
    return driver().cuFuncGetAttribute(&value, which, handle) == kSuccess ||
           (driver().cuKernelGetAttribute != nullptr &&
            driver().cuKernelGetAttribute(&value, which, handle, 0) == kSuccess);
  };
  Compiled compiled;
  if (!ask(compiled.registers, kKernelRegisters) || !ask(compiled.local_bytes, kKernelLocalBytes))
    return;
  const std::scoped_lock lock(state().mutex);
  state().kernels.emplace(name, compiled);
}

// For what the records lack. The parameters that are read here are each call's first two.
void on_call(void* /*ours*/, int /*domain*/, std::uint32_t /*function*/, const CallbackData* data) {
  const std::string_view spelled = data->name;
  const std::string_view name = spelled.substr(0, spelled.find('_'));
  if (data->is_exit != 0) {
    const auto* handles = static_cast<const Kernel*>(data->parameters);
    if (name == "cuLaunchKernel" || name == "cuLaunchCooperativeKernel")
      note_kernel(data->symbol, handles[0]);
    if (name == "cuLaunchKernelEx") note_kernel(data->symbol, handles[1]);
  } else if (name == "cudaMemcpy" || name == "cudaMemcpyAsync") {
    const std::scoped_lock lock(state().mutex);
    state().copies[data->correlation] = *static_cast<const Ends*>(data->parameters);
  }
}

}  // namespace

void open(const std::string& path) {
  state().library = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (state().library == nullptr) throw Unavailable(::dlerror());
  constexpr int kSystemThreadIds = 1;
  call("cuptiSetThreadIdType", kSystemThreadIds);
  call("cuptiActivityRegisterCallbacks", give_buffer, take_buffer);
  ::setenv("NVTX_INJECTION64_PATH", path.c_str(), 1);
}

void start(Detail detail) {
  std::vector<ActivityKind> kinds = {kKernel};
  if (detail == Detail::everything) {
    kinds.insert(kinds.end(), {kCopy, kFill, kRuntimeCall, kDriverCall, kMarker});
    call("cuptiSubscribe", &state().subscriber, on_call, static_cast<void*>(nullptr));
    for (const Domain domain : {kRuntimeDomain, kDriverDomain})
      call("cuptiEnableDomain", 1U, state().subscriber, domain);
  }
  for (const ActivityKind kind : kinds) {
    call("cuptiActivityEnable", kind);
    state().enabled.push_back(kind);
  }
}

void stop() {
  for (const ActivityKind kind : std::exchange(state().enabled, {}))
    call("cuptiActivityDisable", kind);
  if (void* subscriber = std::exchange(state().subscriber, nullptr))
    call("cuptiUnsubscribe", subscriber);
}

std::vector<Record> take() {
  constexpr unsigned kForced = 1;
  call("cuptiActivityFlushAll", kForced);
  const std::scoped_lock lock(state().mutex);
  std::vector<Record> records = std::exchange(state().records, {});
  std::stable_sort(records.begin(), records.end(), [](const Record& a, const Record& b) {
    return a.span.start() < b.span.start();
  });
  return records;
}

std::int64_t now() {
  std::int64_t time = 0;
  call("cuptiGetTimestamp", &time);
  return time;
}

}  // namespace sil::cuda::cupti
