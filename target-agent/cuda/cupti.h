#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "proto/sil/run.pb.h"

// CUPTI's activity records. The library is opened at run time, and a process can have it once only.
namespace sil::cuda::cupti {

struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Its times are CUPTI's own. A kernel's name is as the linker has it.
struct Record {
  v1::Timeline::Span span;
  // These are of a kernel.
  unsigned registers = 0;
  unsigned local_bytes = 0;
  unsigned shared_bytes = 0;
};

enum class Detail { kernels, everything };

// NVTX ranges are recorded only of code that makes its first after this. Everything here throws
// Unavailable.
void open(const std::string& path);

void start(Detail detail);
void stop();

// All that has finished since the last call, by start.
std::vector<Record> take();

// In nanoseconds.
std::int64_t now();

}  // namespace sil::cuda::cupti
