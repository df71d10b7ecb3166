#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "host/target/run.h"

namespace sil::examine {

// Tells a leak from a cache that is filling, as the same calls are repeated. Each cache, ring or
// pool has a limit at which it stops growing. What still grows when the calls, the time or the
// memory for this are spent is taken to have none.
//
// Growth has stopped after a pause of more than twice the longest pause so far. So a leak in every
// tenth call counts, and so does a buffer that doubles.
class Growth {
 public:
  enum class State { unknown, stopped, endless };

  // A run makes `calls_in_run` calls. `pause` is how many runs have been seen to pass between two
  // that grew.
  Growth(std::uint64_t calls_in_run, std::uint64_t pause, std::uint64_t device_bytes)
      : calls_in_run_(calls_in_run), longest_pause_(pause), device_bytes_(device_bytes) {}

  // Of the next run: those that it has left more of than any before.
  void add_run(std::span<const target::Holding> grown);

  [[nodiscard]] State state(std::chrono::duration<double> spent) const;
  // How many may be asked for at once.
  [[nodiscard]] std::uint64_t runs_wanted() const;

  [[nodiscard]] std::uint64_t calls() const { return runs_ * calls_in_run_; }
  // Whether there is enough to speak of a leak, if memory runs out now.
  [[nodiscard]] bool is_steady() const;
  // Whether this kind is among those that have not stopped.
  [[nodiscard]] bool goes_on_in(const std::string& what) const;

 private:
  struct Kind {
    target::Holding first;
    target::Holding last;
    std::uint64_t last_run = 0;
  };

  [[nodiscard]] std::uint64_t bytes_added() const;
  [[nodiscard]] std::uint64_t bytes_allowed() const;

  std::uint64_t calls_in_run_;
  std::uint64_t longest_pause_;
  std::uint64_t device_bytes_;
  std::uint64_t pause_ = 0;
  std::uint64_t runs_ = 0;
  std::uint64_t runs_that_grew_ = 0;
  std::map<std::string, Kind> kinds_;
};

}  // namespace sil::examine
