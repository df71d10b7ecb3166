// Streams, and the work that is queued on them.
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <list>
#include <mutex>
#include <thread>

#include "tests/boards/fake_driver/fake.h"

namespace fake {
namespace {

using Clock = std::chrono::steady_clock;

// The first is the one that is running.
using Queue = std::deque<std::function<void()>>;

struct Event {
  Clock::time_point time;
  void* stream;
};

// Its threads never end, so it is never destroyed.
struct Device {
  std::mutex mutex;
  std::condition_variable changed;
  std::list<Queue> streams;
  int error = 0;
  int unfinished_kernels = 0;
  // Host functions run one after another, as CUDA allows.
  std::mutex host_thread;
};
Device& device = *new Device;

void serve(Queue& queue) {
  std::unique_lock lock(device.mutex);
  while (true) {
    device.changed.wait(lock, [&] { return !queue.empty(); });
    const std::function<void()> work = queue.front();
    int error = device.error;
    lock.unlock();
    try {
      if (error == 0) work();
    } catch (const Fault& fault) {
      error = fault.status;
    }
    lock.lock();
    if (device.error == 0) device.error = error;
    queue.pop_front();
    device.changed.notify_all();
  }
}

Queue& make_stream() {
  const std::scoped_lock lock(device.mutex);
  std::thread(serve, std::ref(device.streams.emplace_back())).detach();
  return device.streams.back();
}

Queue& queue_of(void* stream) {
  static Queue& by_default = make_stream();
  return stream != nullptr ? *static_cast<Queue*>(stream) : by_default;
}

int add(void* stream, std::function<void()> work) {
  Queue& queue = queue_of(stream);
  const std::scoped_lock lock(device.mutex);
  queue.push_back(std::move(work));
  device.changed.notify_all();
  return device.error;
}

int wait_until(const std::function<bool()>& is_done) {
  std::unique_lock lock(device.mutex);
  device.changed.wait(lock, is_done);
  if (device.unfinished_kernels == 0 || device.error != 0) close_managed_memory(false);
  return device.error;
}

int copy(Address to, Address from, std::size_t bytes, void* stream) {
  const int status = add(stream, [=] { std::memcpy(reach(to, bytes), reach(from, bytes), bytes); });
  return is_pageable(to) || is_pageable(from) ? cuStreamSynchronize(stream) : status;
}

}  // namespace
}  // namespace fake

using namespace fake;

extern "C" {

int cuStreamCreate(void** stream, unsigned /*flags*/) {
  *stream = &make_stream();
  return 0;
}

int cuStreamQuery(void* stream) {
  constexpr int kNotReady = 600;
  const Queue& queue = queue_of(stream);
  const std::scoped_lock lock(device.mutex);
  return queue.empty() ? device.error : kNotReady;
}

int cuStreamSynchronize(void* stream) {
  return wait_until([&queue = queue_of(stream)] { return queue.empty(); });
}

int cuCtxSynchronize() {
  return wait_until([] {
    for (const Queue& queue : device.streams) {
      if (!queue.empty()) return false;
    }
    return true;
  });
}

int cuLaunchKernel(const Kernel* kernel, unsigned columns, unsigned rows, unsigned layers,
                   unsigned width, unsigned height, unsigned depth, unsigned shared_bytes,
                   void* stream, void** arguments, void**) {
  constexpr int kNotFound = 500;
  const std::function<void()> work =
      kernel_for(*kernel, {columns, rows, layers, width, height, depth, shared_bytes}, arguments);
  if (!work) return kNotFound;
  {
    const std::scoped_lock lock(device.mutex);
    ++device.unfinished_kernels;
    // WSL's driver is taken to be no better, whatever it says.
    if (attribute(sil::cuda::kConcurrentManagedAccess) == 0 || is_broken("concurrent-managed"))
      close_managed_memory(true);
  }
  return add(stream, [work] {
    work();
    const std::scoped_lock lock(device.mutex);
    --device.unfinished_kernels;
  });
}

int cuLaunchHostFunc(void* stream, void (*function)(void*), void* argument) {
  if (is_broken("copy-delays")) return 0;
  return add(stream, [=] {
    const std::scoped_lock lock(device.host_thread);
    const auto start = Clock::now();
    function(argument);
    const auto took = std::min<Clock::duration>(Clock::now() - start, std::chrono::milliseconds(3));
    std::this_thread::sleep_for(took * (setting("FAKE_CUDA_SLOWDOWN", 1) - 1));
  });
}

int cuMemcpyAsync(Address to, Address from, std::size_t bytes, void* stream) {
  return copy(to, from, bytes, stream);
}

int cuMemcpyHtoDAsync_v2(Address to, Address from, std::size_t bytes, void* stream) {
  return copy(to, from, bytes, stream);
}

int cuMemcpyDtoHAsync_v2(Address to, Address from, std::size_t bytes, void* stream) {
  return copy(to, from, bytes, stream);
}

int cuMemcpyDtoDAsync_v2(Address to, Address from, std::size_t bytes, void* stream) {
  return copy(to, from, bytes, stream);
}

int cuMemsetD8Async(Address start, unsigned char value, std::size_t bytes, void* stream) {
  return add(stream, [=] { std::memset(reach(start, bytes), value, bytes); });
}

int cuEventCreate(Event** event, unsigned /*flags*/) {
  *event = new Event{};
  return 0;
}

int cuEventRecord(Event* event, void* stream) {
  event->stream = stream;
  return add(stream, [event] { event->time = Clock::now(); });
}

int cuEventSynchronize(Event* event) { return cuStreamSynchronize(event->stream); }

int cuEventElapsedTime(float* milliseconds, Event* start, Event* end) {
  *milliseconds = std::chrono::duration<float, std::milli>(end->time - start->time).count();
  if (is_broken("timers")) *milliseconds /= 1000;
  return 0;
}
}
