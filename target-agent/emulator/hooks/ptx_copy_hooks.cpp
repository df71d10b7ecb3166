// Asynchronous copies into shared memory. One may land at any time until it is waited for, so until
// then nothing is ordered after it, and its destination holds poison.
#include <algorithm>
#include <cstring>
#include <deque>
#include <memory>

#include "target-agent/emulator/device.h"
#include "target-agent/emulator/include/silpil_cpu/ptx/program.h"
#include "target-agent/emulator/schedule/grid.h"
#include "target-agent/worker/placement.h"

using sil::emulator::device;
using sil::emulator::Grid;

namespace silpil_cpu {
namespace {

struct Copy {
  void date(sil::emulator::Time time) const {
    if (const sil::emulator::Region* region = device().shared.region_at(to)) {
      Grid::running()->monitor().announce(
          [&](auto& check) { check.on_write_dated(*region, to, bytes, time); });
    }
  }

  // With `is_new_write`, the running thread writes it now, and not when it began.
  void land(bool is_new_write) {
    if (std::exchange(has_landed, true)) return;
    date(start);
    if (is_new_write) before_use({}, reinterpret_cast<Address>(to), bytes, Use::kStore, site);
    std::memcpy(to, data.data(), bytes);
  }

  void* to;
  unsigned bytes;
  const Site* site;
  unsigned group;
  sil::emulator::Time start;
  std::array<std::byte, 16> data{};
  // Whoever waits at some barrier in memory waits for it too.
  bool is_at_barrier = false;
  bool has_landed = false;
};

}  // namespace

struct PendingCopies {
  void land_before(unsigned group) {
    for (; !copies.empty() && copies.front()->group < group; copies.pop_front())
      copies.front()->land(!copies.front()->is_at_barrier);
  }

  std::deque<std::shared_ptr<Copy>> copies;
  unsigned committed = 0;
};

void start_copy(PtxThread& thread, Address to, Address from, unsigned bytes, unsigned from_bytes,
                const Site* site) {
  sil::emulator::Monitor& monitor = Grid::running()->monitor();
  if (thread.copies == nullptr) thread.copies = new PendingCopies;
  Copy copy{reinterpret_cast<void*>(to), bytes, site, thread.copies->committed,
            sil::emulator::Clock::now()};
  if (from_bytes != 0) {
    const void* source = reinterpret_cast<void*>(from);
    from_bytes = std::min(from_bytes, bytes);
    if (from % bytes != 0) monitor.before_misaligned_access(source, bytes, site);
    monitor.before_access(source, from_bytes, sil::emulator::Mode::kRead, site);
    std::memcpy(copy.data.data(), source, from_bytes);
  }
  before_use(thread, to, bytes, Use::kStore, site);
  if (std::memcmp(copy.to, copy.data.data(), bytes) != 0) {
    std::memset(copy.to, sil::worker::leftover_poison(device().run), bytes);
    copy.date(sil::emulator::kUnderWay);
  }
  thread.copies->copies.push_back(std::make_shared<Copy>(copy));
}

void commit_copies(PtxThread& thread) {
  if (thread.copies != nullptr) ++thread.copies->committed;
}

void wait_for_groups(PtxThread& thread, unsigned kept) {
  if (thread.copies != nullptr && thread.copies->committed > kept)
    thread.copies->land_before(thread.copies->committed - kept);
}

void leave_copies_at(PtxThread& thread, Address barrier) {
  if (thread.copies == nullptr) return;
  std::erase_if(thread.copies->copies, [](const auto& copy) { return copy->has_landed; });
  auto& phases = Grid::running()->phases_of(barrier);
  for (const std::shared_ptr<Copy>& copy : thread.copies->copies) {
    copy->is_at_barrier = true;
    phases.copies.emplace_back([copy] { copy->land(false); });
  }
}

void finish_copies(PtxThread& thread) {
  if (thread.copies == nullptr) return;
  thread.copies->land_before(~0U);
  delete std::exchange(thread.copies, nullptr);
}

}  // namespace silpil_cpu
