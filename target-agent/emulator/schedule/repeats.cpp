#include "target-agent/emulator/schedule/repeats.h"

#include <fmt/core.h>

#include <boost/container_hash/hash.hpp>
#include <chrono>
#include <string_view>

#include "target-agent/emulator/checks/branch_log.h"
#include "target-agent/emulator/faults.h"
#include "target-agent/emulator/schedule/grid.h"

namespace sil::emulator {
namespace {

// A shorter launch is not worth remembering.
constexpr double kLeastRememberedSeconds = 1e-3;
// Of a launch, for each byte of memory. Hashing it twice then adds a fifth at most.
constexpr double kLeastSecondsForByte = 2e-9;
constexpr std::size_t kMostRemembered = 1024;

std::size_t hash_of_bytes(std::span<const std::byte> bytes) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::size_t hash_of(const std::vector<Allocation*>& allocations) {
  std::size_t hash = 0;
  for (const Allocation* allocation : allocations) {
    boost::hash_combine(hash, allocation->bytes.data());
    boost::hash_combine(hash, hash_of_bytes(allocation->bytes));
    boost::hash_combine(hash, hash_of_bytes(allocation->region.unset.bits()));
  }
  return hash;
}

std::string key_of(const KernelLaunch& launch) {
  return fmt::format(
      "{} {} {} {} {} {}", static_cast<const void*>(launch.translated), text_of(launch.grid),
      text_of(launch.block), launch.dynamic_shared_bytes, launch.cooperative,
      std::string_view(static_cast<const char*>(launch.call.closure), launch.call.closure_bytes));
}

}  // namespace

void Repeats::run_if_needed(const KernelLaunch& launch, Memory& memory,
                            const std::function<void()>& run) {
  // Code that is compiled from source can call anything, and reach the host's variables.
  if (launch.translated == nullptr || !BranchLog::get().keeps_only_ways()) return run();
  const auto found = known_.empty() ? known_.end() : known_.find(key_of(launch));
  std::vector<Allocation*> allocations;
  std::optional<std::size_t> before;
  if (found != known_.end() && memory.is_all_guarded()) {
    allocations = memory.guarded_allocations();
    double bytes = 0;
    for (const Allocation* allocation : allocations)
      bytes += static_cast<double>(allocation->bytes.size());
    if (found->second.seconds > bytes * kLeastSecondsForByte) before = hash_of(allocations);
    if (before && before == found->second.at_rest) return;
  }
  has_other_effect_ = false;
  const auto start = std::chrono::steady_clock::now();
  run();
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  if (before && !has_other_effect_ && before == hash_of(allocations))
    found->second.at_rest = before;
  if (found == known_.end() && took.count() > kLeastRememberedSeconds &&
      known_.size() < kMostRemembered)
    known_[key_of(launch)].seconds = took.count();
}

}  // namespace sil::emulator
