#include "target-agent/emulator/schedule/splitter.h"

#include <stdio_ext.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include "common/base/parallel.h"
#include "target-agent/emulator/checks/branch_log.h"
#include "target-agent/emulator/device.h"
#include "target-agent/emulator/schedule/forks.h"
#include "target-agent/worker/channel.h"

namespace sil::emulator {
namespace {

// Less than this says little about the time that is left.
constexpr double kLeastSecondsSeen = 2e-3;
// What a split costs: starting a process, and copying memory there and back.
constexpr double kSecondsForPart = 3e-3;
constexpr double kSecondsForByte = 1.5e-9;

}  // namespace

Splitter::Splitter(Device& device, Monitor& monitor, const void* kernel, std::uint64_t blocks)
    : device_(device), monitor_(monitor), kernel_(kernel), blocks_(blocks) {}

void Splitter::weigh(std::uint64_t blocks_left) {
  const std::uint64_t done = blocks_ - blocks_left;
  next_look_ = 2 * done;
  const double seen =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (seen < kLeastSecondsSeen) return;
  if (!device_.faults.empty() || device_.unsplittable.contains(kernel_) ||
      !BranchLog::get().keeps_only_ways() || os::are_mappings_limited() ||
      std::getenv(worker::kDebuggedVariable) != nullptr)
    return forbid();
  std::size_t bytes = 0;
  for (const Allocation* allocation : device_.memory.guarded_allocations())
    bytes += allocation->guards->pages().size();
  const double left = seen * static_cast<double>(blocks_left) / static_cast<double>(done);
  const double parts = std::floor(std::min(
      {std::sqrt(left / kSecondsForPart), static_cast<double>(blocks_left), 1.0 * core_count()}));
  const double split =
      left / parts + parts * kSecondsForPart + static_cast<double>(bytes) * kSecondsForByte;
  if (parts >= 2 && split < 0.8 * left && bytes < os::usable_memory() / 8)
    parts_ = static_cast<unsigned>(parts);
}

void Splitter::leave_if_part() const {
  if (is_part_) ::_exit(1);
}

void Splitter::forbid() {
  leave_if_part();
  next_look_ = kNever;
  parts_ = 1;
}

bool Splitter::run(const std::function<bool(unsigned, unsigned)>& work) {
  const unsigned parts = parts_;
  forbid();
  const bool is_done = run_parts(work, parts);
  if (!is_done) device_.unsplittable.insert(kernel_);
  return is_done;
}

bool Splitter::run_parts(const std::function<bool(unsigned, unsigned)>& work, unsigned parts) {
  std::vector<SharedCopy> copies;
  std::optional<std::vector<std::string>> answers;
  std::fflush(stdout);
  try {
    for (Allocation* allocation : device_.memory.guarded_allocations())
      copies.emplace_back(*allocation);
    answers = ask_forks(parts, [&](unsigned part) -> std::optional<std::string> {
      if (!run_part([&] { return work(part, parts); }, parts, copies)) return std::nullopt;
      const std::span ways = std::as_bytes(std::span(BranchLog::get().ways()));
      return std::string(reinterpret_cast<const char*>(ways.data()), ways.size());
    });
  } catch (const std::bad_alloc&) {
    return false;
  } catch (const std::system_error&) {
    return false;
  }
  if (!answers) return false;
  for (const SharedCopy& copy : copies) copy.accept();
  for (const std::string& ways : *answers) {
    for (std::size_t offset = 0; offset < ways.size(); offset += sizeof(std::uint32_t)) {
      std::uint32_t way = 0;
      std::memcpy(&way, &ways[offset], sizeof way);
      BranchLog::get().add(way, 0, {});
    }
  }
  return true;
}

bool Splitter::run_part(const std::function<bool()>& work, unsigned parts,
                        const std::vector<SharedCopy>& copies) {
  is_part_ = true;
  // So a part can't answer in the worker's name, and what it prints is noticed and not shown.
  ::close(worker::kChannelDescriptor);
  ::close(STDOUT_FILENO);
  std::clearerr(stdout);
  if (!std::ranges::all_of(copies, &SharedCopy::put_in_place)) return false;
  monitor_.take_foreign_write();
  monitor_.announce([&](auto& check) { check.on_split(parts); });
  if (!work() || monitor_.take_foreign_write() || std::ferror(stdout) != 0 ||
      ::__fpending(stdout) != 0)
    return false;
  return std::ranges::none_of(copies, [&](const SharedCopy& copy) {
    Footprint footprint = copy.footprint();
    monitor_.announce([&](auto& check) { check.add_footprint(copy.region(), footprint); });
    return footprint.is_spoiled();
  });
}

}  // namespace sil::emulator
