#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What results say about time. All times are in seconds.
namespace sil {

// The timers, as reports spell them.
namespace timer {
constexpr const char* kCupti = "cupti";
constexpr const char* kEvents = "events";
constexpr const char* kWallClock = "wall-clock";
constexpr const char* kEmulation = "emulation";
}  // namespace timer

// How the cases of a test were timed. Only times by the same method can be compared.
struct Method {
  // Empty if none was timed.
  std::string timer;
  // Of samples: "warm" or "cold". Empty where each case has the time of a single call.
  std::string cache;
  // Why samples are not CUPTI's.
  std::string no_cupti;
  // What a large copy within the device's memory reads and writes.
  std::optional<double> copy_bytes_per_second;

  [[nodiscard]] bool is_sampled() const { return !cache.empty(); }
};

struct Estimate {
  std::size_t samples = 0;
  double median = 0;
  // The interquartile range.
  double spread = 0;
  double p99 = 0;
  double worst = 0;
  // The standard error of the median.
  double uncertainty = 0;
};

struct Sampled {
  Estimate call;
  // Of an entry, with CUPTI: how long any of its kernels was running.
  std::optional<Estimate> kernels;
  std::optional<double> gpu_mhz;
  // What makes the samples doubtful: "throttled by temperature".
  std::vector<std::string> flags;
};

// The same case in the baseline.
struct Before {
  // Absent on the CPU target.
  std::optional<double> seconds;
  std::optional<double> kernel_seconds;
  // Its worst error over the allowance. Absent if its inputs were others.
  std::optional<double> ratio;
};

// What a kernel takes of a multiprocessor, in one shape of block.
struct KernelUse {
  std::string name;
  unsigned threads = 0;
  // These two are of a thread. Local memory holds spilled registers and arrays on the stack.
  unsigned registers = 0;
  unsigned local_bytes = 0;
  unsigned shared_bytes = 0;
  // The share of a multiprocessor's threads that its blocks can fill.
  double occupancy = 0;
  // Of registers to local memory, as ptxas counts them. Absent if only another build could tell.
  std::optional<unsigned> spilled_bytes;

  bool operator==(const KernelUse&) const = default;
};

struct Timeline {
  struct Span {
    // "function", "call", "allocation", "range", "kernel", "copy" or "fill".
    std::string kind;
    std::string name;
    // "CPU thread 1", "GPU stream 2 NVTX". Spans of one row nest, or do not overlap.
    std::string row;
    double start = 0;
    double seconds = 0;
    // "4.19 MB, pageable".
    std::string detail;
  };
  struct Bottleneck {
    // "copies", "allocation", "round-trip", "idle-gpu" or "small-launches".
    std::string kind;
    std::string message;
    double seconds = 0;
  };
  std::string case_id;
  // By their start.
  std::vector<Span> spans;
  // There were more, which are left out.
  bool is_cut = false;
  // The costliest first.
  std::vector<Bottleneck> bottlenecks;
};

}  // namespace sil
