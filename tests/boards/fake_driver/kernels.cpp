// The worker's own kernels, and some that stand for a user's: all take (int n, float* x, float* y).
#include <atomic>
#include <chrono>
#include <cstring>
#include <thread>
#include <vector>

#include "target-agent/cuda/service_kernels.h"
#include "tests/boards/fake_driver/fake.h"

namespace fake {
namespace {

using sil::cuda::MemoryStep;
using std::chrono::nanoseconds;
using Work = std::function<void()>;

std::atomic<std::uint32_t> shared_memory;

template <class T>
T& at(Address address) {
  return *reinterpret_cast<T*>(reach(address, sizeof(T)));
}

template <class T>
T argument(void** arguments, int index) {
  return *static_cast<const T*>(arguments[index]);
}

void do_step(const MemoryStep& step) {
  const std::size_t bytes = step.units * step.unit_bytes;
  if (bytes == 0) return;
  const std::vector filler(step.source == 0 ? bytes : 0, static_cast<std::byte>(step.pattern));
  const std::byte* values = step.source == 0 ? filler.data() : reach(step.source, bytes);
  if (step.flag == 0) {
    std::memmove(reach(step.target, bytes), values, bytes);
  } else if (std::memcmp(reach(step.target, bytes), values, bytes) != 0 && !is_broken("flags")) {
    at<std::uint32_t>(step.flag) = 1;
  }
}

// A fill of a whole array with poison.
bool is_lost_poison(const MemoryStep& step) {
  return step.source == 0 && step.flag == 0 && step.pattern == 0x7B7B7B7B && is_broken("poison");
}

void hold(Address word, std::uint32_t ticket, nanoseconds limit) {
  const auto end = std::chrono::steady_clock::now() + limit * setting("FAKE_CUDA_SLOWDOWN", 1);
  while (!is_broken("stream-delays") && std::chrono::steady_clock::now() < end &&
         (word == 0 || at<std::atomic<std::uint32_t>>(word) != ticket))
    std::this_thread::sleep_for(std::chrono::microseconds(20));
}

Work own_kernel(const std::string& name, unsigned columns, unsigned rows, void** arguments) {
  if (name == "steps") {
    const auto* table = static_cast<const MemoryStep*>(arguments[0]);
    return [steps = std::vector(table, table + rows)] {
      for (const MemoryStep& step : steps) {
        if (!is_lost_poison(step)) do_step(step);
      }
    };
  }
  if (name == "fill_shared") {
    if (is_broken("crash")) std::abort();
    return [pattern = argument<std::uint32_t>(arguments, 1)] {
      shared_memory = is_broken("shared-poison") ? 0 : pattern;
    };
  }
  if (name == "read_shared") {
    return [words = argument<Address>(arguments, 0), columns] {
      for (Address i = 0; i < columns; ++i) at<std::uint32_t>(words + 4 * i) = shared_memory;
    };
  }
  if (name == "wait") return [limit = argument<nanoseconds>(arguments, 0)] { hold(0, 0, limit); };
  if (name == "hold") {
    return [word = argument<Address>(arguments, 0), ticket = argument<std::uint32_t>(arguments, 1),
            limit = argument<nanoseconds>(arguments, 2)] { hold(word, ticket, limit); };
  }
  if (name == "watch") {
    using Watched = sil::cuda::ServiceKernels::Watched;
    return [result = argument<Address>(arguments, 1)] { at<Watched>(result) = {1, 1, 0}; };
  }
  return name.starts_with("silpil_") ? [] {} : Work();
}

// Each doubles x. Its name may be mangled.
Work users_kernel(const std::string& name, void** arguments) {
  const auto is = [name](const char* word) { return name.find(word) != std::string::npos; };
  if (!is("scale")) return {};
  return [is, n = argument<int>(arguments, 0), x = argument<Address>(arguments, 1),
          y = argument<Address>(arguments, 2)] {
    const Address bytes = sizeof(float) * n;
    if (is("_slowly")) std::this_thread::sleep_for(std::chrono::milliseconds(2100));
    if (is("_until_watchdog")) throw Fault{702};
    if (is("_and_trap")) throw Fault{719};
    if (is("_by_vectors") && x % 16 != 0) throw Fault{setting("FAKE_CUDA_FAULT", 716)};
    if (is("_and_read_past")) reach(x + bytes, sizeof(float));
    if (is("_and_write_past")) at<float>(y + bytes) = 0;
    for (Address i = 0; i < bytes; i += sizeof(float)) at<float>(y + i) = 2 * at<float>(x + i);
  };
}

}  // namespace

unsigned shared_poison() { return shared_memory % 256; }

Work kernel_for(const Kernel& kernel, const Shape& shape, void** arguments) {
  if (Work own = own_kernel(kernel.name, shape[0], shape[1], arguments)) return own;
  return has_executor() ? executed_kernel(kernel, shape, arguments)
                        : users_kernel(kernel.name, arguments);
}

}  // namespace fake
