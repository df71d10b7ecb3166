#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <string_view>
#include <unordered_map>

#include "proto/sil/run.pb.h"
#include "target-agent/include/silpil/resources.h"

namespace sil::worker {

// The memory and handles that an entry's calls have made, and that nothing has freed. It tells when
// a call leaves more of a kind than any call before it. Whether that is a leak, or a cache that is
// filling, is for the host to find out by more calls.
//
// What is made outside a call, as by `init`, is not counted: a program does that once. Any thread
// may call add() and remove().
class Holdings {
 public:
  // For a new build.
  void restart();

  void start_call(const v1::Run& run);
  // Once its work has finished. Adds those that have grown to `result`.
  void finish_call(v1::RunResult& result);

  // A null handle is ignored, and so is the removal of one that is not known.
  void add(sil_module::Resource resource, const void* handle, std::size_t bytes = 0);
  void remove(sil_module::Resource resource, const void* handle);
  // cudaDeviceReset frees all but the host's own memory.
  void reset_device();

  // Replaces those of `result`, and looks up their lines, which is slow.
  void list_all(v1::RunResult& result);

 private:
  // Return addresses, innermost first, and then nulls.
  using Trace = std::array<void*, 16>;

  struct Item {
    std::size_t bytes;
    // Null if none was taken.
    const Trace* trace;
  };

  struct Kind {
    std::size_t overhead_bytes = 0;
    std::unordered_map<const void*, Item> items;
    std::size_t bytes = 0;
    // After any call so far.
    std::size_t most_items = 0;
    std::size_t most_bytes = 0;

    void remove(const void* handle);
    void describe(std::string_view name, v1::Holding& holding) const;
  };

  std::atomic<bool> is_in_call_ = false;
  // Most code keeps nothing, and its frees then cost no lock.
  std::atomic<bool> has_any_ = false;

  std::mutex mutex_;  // Guards what follows.
  // Their names lie in builds, which are never unloaded.
  std::map<std::string_view, Kind> kinds_;
  std::set<Trace> traces_;
  bool takes_traces_ = false;
  bool is_first_call_ = true;
};

// There is one for each process, as the functions that it follows have no context.
Holdings& holdings();

}  // namespace sil::worker
