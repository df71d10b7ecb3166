#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// The starts of CUPTI's records, which are the same from CUDA 10 to 13: later versions only append.
namespace sil::cuda::cupti {

enum ActivityKind : int {
  kCopy = 1,
  kFill = 2,
  kDriverCall = 4,
  kRuntimeCall = 5,
  // The kind that lets kernels overlap.
  kKernel = 10,
  kMarker = 12,
};

enum Domain : int { kDriverDomain = 1, kRuntimeDomain = 2 };

enum Direction : std::uint8_t {
  kHostToDevice = 1,
  kDeviceToHost = 2,
  kHostToArray = 3,
  kArrayToHost = 4,
};

constexpr std::uint8_t kPageable = 1;
constexpr std::uint32_t kInstant = 1;
constexpr std::uint32_t kRangeStart = 2;

struct KernelRecord {
  ActivityKind kind;
  std::uint16_t caches;
  std::uint16_t registers;
  std::array<int, 2> global_caches;
  std::int64_t start, end, completed;
  std::uint32_t device, context, stream;
  std::array<std::uint32_t, 3> grid, block;
  std::uint32_t static_shared, dynamic_shared, local_bytes, all_local_bytes, correlation;
  std::int64_t grid_number;
  const char* name;
};
static_assert(offsetof(KernelRecord, name) == 104);

// A copy, or a fill, which has its value in place of the four bytes.
struct TransferRecord {
  ActivityKind kind;
  std::uint8_t direction, source, destination, flags;
  std::uint64_t bytes;
  std::int64_t start, end;
  std::uint32_t device, context, stream, correlation;
};

struct CallRecord {
  ActivityKind kind;
  std::uint32_t function;
  std::int64_t start, end;
  std::uint32_t process, thread, correlation;
};

struct MarkerRecord {
  ActivityKind kind;
  std::uint32_t flags;
  std::int64_t time;
  std::uint32_t id, object_kind, process, thread;
  std::array<std::uint32_t, 2> unused;
  const char* name;
};
static_assert(offsetof(MarkerRecord, name) == 40);

struct CallbackData {
  int is_exit;
  const char* name;
  const void* parameters;
  void* returned;
  const char* symbol;
  void* context;
  std::uint32_t context_number;
  std::uint64_t* ours;
  std::uint32_t correlation;
};

}  // namespace sil::cuda::cupti
