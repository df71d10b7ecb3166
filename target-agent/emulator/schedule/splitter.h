#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <vector>

#include "target-agent/emulator/checks/monitor.h"
#include "target-agent/emulator/memory/shared_copy.h"

namespace sil::emulator {

struct Device;

// Runs the later blocks of a long launch on all cores, without changing what is found.
//
// Each part is a child process, so that it has its own shared memory and its own checks. The parts
// work on a copy of the device's memory, and their work is accepted only if one core would have
// done just the same: none finds anything, prints, or uses an atomic outside shared memory, and
// none writes what another touches. Otherwise it is dropped, and the caller runs those blocks
// itself.
class Splitter {
 public:
  // Both must outlive it. `kernel` tells the launches of one kernel from others.
  Splitter(Device& device, Monitor& monitor, const void* kernel, std::uint64_t blocks);

  // Asked between blocks. Once it is true, it stays so until run().
  bool is_due(std::uint64_t blocks_left) {
    if (blocks_ - blocks_left >= next_look_) weigh(blocks_left);
    return parts_ > 1;
  }

  // `work` runs a part's blocks in its process, and says whether they all ended well. Returns
  // whether the launch is done.
  bool run(const std::function<bool(unsigned part, unsigned parts)>& work);

  // The launch must run in one process. A part ends here.
  void forbid();
  // For what only the first process can keep.
  void leave_if_part() const;
  // Whether forbid() would change anything.
  [[nodiscard]] bool matters() const { return is_part_ || next_look_ != kNever; }

 private:
  static constexpr std::uint64_t kNever = ~std::uint64_t{0};

  void weigh(std::uint64_t blocks_left);
  bool run_parts(const std::function<bool(unsigned, unsigned)>& work, unsigned parts);
  // In a child. Whether its work can be accepted.
  bool run_part(const std::function<bool()>& work, unsigned parts,
                const std::vector<SharedCopy>& copies);

  Device& device_;
  Monitor& monitor_;
  const void* kernel_;
  std::uint64_t blocks_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  // A number of finished blocks.
  std::uint64_t next_look_ = 1;
  unsigned parts_ = 1;
  bool is_part_ = false;
};

}  // namespace sil::emulator
