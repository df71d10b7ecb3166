#include "host/runner/memory_budget.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/target/errors.h"
#include "target-agent/os/mapping.h"

namespace sil::runner {
namespace {

constexpr double kGiB = 1 << 30;

// Room for probing the allowance, and for the batch that is in flight meanwhile.
constexpr double kHeadroom = 2.5;

double bytes_on_host(const suite::Test& test, const plan::Case& planned, bool on_gpu) {
  double total = 0;
  for (std::size_t i = 0; i < test.arguments.size(); ++i) {
    const suite::Argument& argument = test.arguments[i];
    const auto once = static_cast<double>(planned.arguments[i].bytes);
    const double bytes =
        argument.role == suite::Role::scratch ? once : once * static_cast<double>(planned.calls());
    // A reference may see floating-point numbers as doubles.
    const double widened = is_floating(argument.type.scalar)
                               ? bytes * 8 / static_cast<double>(size_of(argument.type.scalar))
                               : bytes;
    total += widened;
    if (suite::is_input(argument.role)) total += bytes;
    if (suite::is_output(argument.role)) total += 2 * bytes + widened;
    // A second copy is as the functions have it in memory.
    if (test.is_column_major || !argument.offsets.empty()) total += 3 * bytes;
    if (!on_gpu || test.declared[argument.declared].memory != suite::Memory::device) total += once;
  }
  return total;
}

double bytes_that_travel(const suite::Test& test, const plan::Case& planned) {
  double total = 0;
  for (std::size_t i = 0; i < test.arguments.size(); ++i) {
    const suite::Role role = test.arguments[i].role;
    if (suite::is_input(role) || suite::is_output(role))
      total += static_cast<double>(planned.arguments[i].bytes * planned.calls());
  }
  return total;
}

}  // namespace

double memory_share(const suite::Test& test, const std::vector<plan::Case>& cases,
                    const v1::Description& target) {
  const v1::Device& device = target.device();
  const bool on_gpu = device.kind() == v1::Device::GPU;
  double largest = 0;
  const auto weigh = [&](const plan::Case& planned, double needed, double available,
                         const char* owner) {
    largest = std::max(largest, needed / available);
    if (needed <= available) return;
    throw target::TestStopped(
        {.kind = FindingKind::out_of_memory,
         .message = fmt::format("{}:{}: a case with {:.3g} GiB of arrays needs about {:.3g} GiB of "
                                "memory, but {} {:.3g} GiB",
                                test.suite, test.line_of("args"),
                                static_cast<double>(planned.total_bytes) / kGiB, needed / kGiB,
                                owner, available / kGiB),
         .case_id = planned.id});
  };
  for (const plan::Case& planned : cases) {
    weigh(planned, bytes_on_host(test, planned, on_gpu), static_cast<double>(os::memory_size()),
          "this machine has");
    if (!target.is_private()) {
      weigh(planned, bytes_that_travel(test, planned),
            static_cast<double>(target.limits().case_bytes()), "its agent's --tensor-limit is");
    }
    if (device.memory_bytes() == 0) continue;
    weigh(planned, static_cast<double>(planned.total_bytes) / static_cast<double>(planned.calls()),
          static_cast<double>(device.memory_bytes()), "the target has");
  }
  // Another test on the GPU would count against its deadline.
  return test.deadline && on_gpu ? 1 : largest;
}

MemoryBudget& MemoryBudget::of_this_process() {
  static MemoryBudget budget;
  return budget;
}

MemoryBudget::Lease::Lease(MemoryBudget& budget, double share)
    : budget_(budget), percent_(static_cast<int>(std::min(100.0, share * kHeadroom * 100))) {
  std::unique_lock lock(budget_.mutex_);
  budget_.released_.wait(lock, [&] { return budget_.free_percent_ >= percent_; });
  budget_.free_percent_ -= percent_;
}

MemoryBudget::Lease::~Lease() {
  const std::scoped_lock lock(budget_.mutex_);
  budget_.free_percent_ += percent_;
  budget_.released_.notify_all();
}

}  // namespace sil::runner
