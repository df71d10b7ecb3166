#include "target-agent/cuda/trials.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <thread>

#include "common/os/shared_arena.h"
#include "target-agent/cuda/features.h"
#include "target-agent/cuda/host_waits.h"

namespace sil::cuda {
namespace {
using namespace std::chrono_literals;
using TrialClock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr std::array<std::uint8_t, 2> kTrialPoisons = {0xFF, 0x7B};
constexpr unsigned kTrialAttempts = 6;

// Each block stores a word of shared memory that it has not set.
constexpr const char* kReadsUnsetShared = R"ptx(
.version 6.0
.target sm_50
.address_size 64

.visible .entry read_shared(.param .u64 words) {
  .shared .align 4 .b32 unset[256];
  .reg .b32 %block, %value;
  .reg .b64 %at;
  ld.param.u64 %at, [words];
  mov.u32 %block, %ctaid.x;
  mad.wide.u32 %at, %block, 4, %at;
  ld.volatile.shared.u32 %value, [unset+512];
  st.global.u32 [%at], %value;
  ret;
}
)ptx";

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

void finish_stream(const Gpu& gpu) {
  check(driver().cuStreamSynchronize(gpu.transfers.stream()), "wait for the GPU");
}

// One array, taken through a run as a test's arrays are.
class Specimen {
 public:
  static constexpr std::size_t kBytes = 1000;
  // The work of the code under test, given the array's address.
  using Work = std::function<MemoryStep(Address)>;

  explicit Specimen(Gpu& gpu) : gpu_(gpu) {
    gpu.pinned.use(arena_.bytes());
    run.set_poison(kTrialPoisons[0]);
  }
  Specimen(const Specimen&) = delete;
  Specimen& operator=(const Specimen&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): only the first call of driver() can throw.
  ~Specimen() { gpu_.pinned.use({}); }

  // Returns the kind of the first fault.
  v1::Fault::Kind pass_through(v1::Argument::Role role, const Work& work) {
    v1::Argument argument;
    argument.set_role(role);
    const worker::Operand operand{
        .argument = argument,
        .type = {Scalar::u8, 1},
        .bytes = kBytes,
        .input = role == v1::Argument::OUT ? std::span<std::byte>() : input.bytes().first(kBytes),
        .output = role == v1::Argument::IN ? std::span<std::byte>() : output.bytes().first(kBytes)};
    array_.stage(operand, run, true, gpu_.transfers);
    gpu_.transfers.finish();
    const MemoryStep step = work(array_.address());
    gpu_.kernels.run({&step, 1}, gpu_.transfers.stream());
    v1::RunResult result;
    array_.collect(operand, gpu_.transfers, result);
    gpu_.transfers.finish();
    return result.faults().empty() ? v1::Fault::KIND_UNSPECIFIED : result.faults(0).kind();
  }

  [[nodiscard]] bool output_is(std::uint8_t value) const {
    return std::ranges::count(output.bytes().first(kBytes), std::byte{value}) == kBytes;
  }

 private:
  Gpu& gpu_;
  os::SharedArena arena_{os::SharedPages::kGranule};
  DeviceArray array_;

 public:
  v1::Run run;
  os::SharedArena::Block input = arena_.allocate(kBytes);
  os::SharedArena::Block output = arena_.allocate(kBytes);
};

constexpr v1::Fault::Kind kNoFault = v1::Fault::KIND_UNSPECIFIED;

MemoryStep does_nothing(Address /*array*/) { return {}; }

Specimen::Work writes_at(std::ptrdiff_t index) {
  return
      [=](Address array) { return MemoryStep{.target = array + index, .units = 1, .pattern = 1}; };
}

Specimen::Work reads_at(std::ptrdiff_t index) {
  return [=](Address array) {
    return MemoryStep{.target = array, .source = array + index, .units = 1};
  };
}

// In each way that arrays are moved on this device.
void for_each_way(Gpu& gpu, const std::function<void()>& trial) {
  trial();
  if (has_concurrent_managed_access()) return;
  gpu.transfers.allow_kernels(false);
  trial();
}

std::string try_guard_pages(Gpu& gpu) {
  Specimen specimen(gpu);
  specimen.run.set_placement(v1::Run::BACK);
  specimen.run.set_alignment(1);
  specimen.pass_through(v1::Argument::OUT, reads_at(Specimen::kBytes - 1));
  if (attribute_or(kSharedThroughMps, 0) != 0)
    return "they were mapped; no fault was provoked, which under MPS would end other programs";
  try {
    specimen.pass_through(v1::Argument::OUT, reads_at(Specimen::kBytes));
  } catch (const DriverError& error) {
    return fmt::format("a read past the end of an array faulted, with error {}", error.status);
  }
  throw std::runtime_error("a read past the end of an array did not fault");
}

// A second round shows a cache on either side that still has the first.
std::string try_host_register(Gpu& gpu) {
  Specimen specimen(gpu);
  require(gpu.pinned.first_piece(specimen.input.bytes()).on_device != 0,
          "the driver does not register memory");
  for (const std::uint8_t value : kTrialPoisons) {
    std::ranges::fill(specimen.input.bytes(), std::byte{value});
    specimen.pass_through(v1::Argument::INOUT, does_nothing);
    require(specimen.output_is(value), "the CPU and the GPU see different data in it");
  }
  return "a kernel read and wrote the CPU's arrays in place";
}

std::string try_canaries(Gpu& gpu) {
  Specimen specimen(gpu);
  specimen.run.set_placement(v1::Run::BACK);
  for_each_way(gpu, [&] {
    require(specimen.pass_through(v1::Argument::OUT, writes_at(0)) == kNoFault,
            "a write within an array was reported");
    for (const std::ptrdiff_t index : {std::ptrdiff_t{-1}, std::ptrdiff_t{Specimen::kBytes}}) {
      require(specimen.pass_through(v1::Argument::OUT, writes_at(index)) != kNoFault,
              "a write outside an array was missed");
    }
  });
  return "writes before the start and past the end of an array were found";
}

std::string try_inputs(Gpu& gpu) {
  Specimen specimen(gpu);
  std::ranges::fill(specimen.input.bytes(), std::byte{kTrialPoisons[1]});
  for_each_way(gpu, [&] {
    require(specimen.pass_through(v1::Argument::IN, does_nothing) == kNoFault,
            "an unchanged input was reported");
    require(specimen.pass_through(v1::Argument::IN, writes_at(7)) == v1::Fault::INPUT_MODIFIED,
            "a changed input was missed");
  });
  return "a changed input was found";
}

std::string try_poison(Gpu& gpu) {
  Specimen specimen(gpu);
  for_each_way(gpu, [&] {
    for (const std::uint8_t poison : kTrialPoisons) {
      specimen.run.set_poison(poison);
      specimen.pass_through(v1::Argument::OUT, does_nothing);
      require(specimen.output_is(poison), "an unwritten output did not hold its poison");
      specimen.pass_through(v1::Argument::OUT, writes_at(0));
      require(!specimen.output_is(poison), "a written output still held its poison");
    }
  });
  return "an unwritten output held its poison";
}

std::string try_shared_poison(Gpu& gpu) {
  Module module = nullptr;
  Kernel kernel = nullptr;
  check(driver().cuModuleLoadData(&module, kReadsUnsetShared), "load a faulty kernel");
  check(driver().cuModuleGetFunction(&kernel, module, "read_shared"), "find a faulty kernel");
  const unsigned blocks = attribute(kMultiprocessors);
  MappedMemory seen = MappedMemory::allocate(blocks * sizeof(std::uint32_t));
  const auto shows = [&](std::uint8_t poison) {
    std::array<void*, 1> arguments = {&seen.on_device};
    gpu.kernels.poison_shared_memory(poison, gpu.transfers.stream());
    check(driver().cuLaunchKernel(kernel, blocks, 1, 1, 1, 1, 1, 0, gpu.transfers.stream(),
                                  arguments.data(), nullptr),
          "launch a faulty kernel");
    finish_stream(gpu);
    return 2 * std::ranges::count(seen.bytes, std::byte{poison}) >= std::ssize(seen.bytes);
  };
  for (const std::uint8_t poison : kTrialPoisons) {
    unsigned attempts = 0;
    while (!shows(poison))
      require(++attempts < kTrialAttempts, "a kernel did not find the poison in shared memory");
  }
  return "a kernel that read unset shared memory found the poison";
}

// It races with the device on purpose.
[[gnu::no_sanitize_thread]] bool is_still_zero(const volatile std::byte& value) {
  return value == std::byte{0};
}

// The host reads a word without waiting for the fill that follows a delay. If this process is held
// up itself, a longer delay still shows that.
void try_delay(Gpu& gpu, const std::function<void(std::chrono::nanoseconds)>& delay) {
  const MappedMemory word = MappedMemory::allocate(1);
  volatile std::byte& value = word.bytes[0];
  std::chrono::nanoseconds duration = 2ms;
  for (unsigned attempt = 0; attempt < kTrialAttempts; ++attempt, duration *= 3) {
    value = std::byte{0};
    delay(duration);
    const MemoryStep fill{.target = word.on_device, .units = 1, .pattern = 1};
    gpu.kernels.run({&fill, 1}, gpu.transfers.stream());
    // Windows holds launches back until it is asked about them.
    driver().cuStreamQuery(gpu.transfers.stream());
    std::this_thread::sleep_for(duration / 4);
    const bool was_late = is_still_zero(value);
    finish_stream(gpu);
    require(value != std::byte{0}, "work behind a delay was never done");
    if (was_late) return;
  }
  throw std::runtime_error(std::getenv("CUDA_LAUNCH_BLOCKING") != nullptr
                               ? "CUDA_LAUNCH_BLOCKING makes each launch wait"
                               : "work behind a delay was not late");
}

std::string try_stream_delays(Gpu& gpu) {
  StreamGate gate(gpu.kernels);
  try_delay(gpu, [&](auto duration) { gpu.kernels.delay(duration, gpu.transfers.stream()); });
  try_delay(gpu, [&](auto duration) { gate.close(gpu.transfers.stream(), duration); });
  return "a read that did not wait for a delayed stream came too early";
}

std::string try_copy_delays(Gpu& gpu) {
  if (has_concurrent_managed_access()) return "stream-delays covers copies on this GPU";
  try_delay(gpu, [&](auto duration) { delay_on_host(duration, gpu.transfers.stream()); });
  return "a stream was delayed without a kernel, which leaves managed memory to the CPU";
}

std::string try_timers(Gpu& gpu) {
  constexpr double kSlack = 0.05;
  const auto before_start = TrialClock::now();
  gpu.stopwatch.start();
  finish_stream(gpu);
  const auto after_start = TrialClock::now();
  std::this_thread::sleep_for(10ms);
  const Milliseconds least = TrialClock::now() - after_start;
  gpu.stopwatch.stop();
  finish_stream(gpu);
  const Milliseconds most = TrialClock::now() - before_start;
  const double timed = gpu.stopwatch.seconds() * 1e3;
  std::string seen = fmt::format("events timed {:.1f} ms, and the host {:.1f} to {:.1f} ms", timed,
                                 least.count(), most.count());
  require(timed >= least.count() * (1 - kSlack) && timed <= most.count() * (1 + kSlack),
          seen.c_str());
  return seen;
}

std::string try_tracing(Gpu& gpu, const std::string& path) {
  prepare_cupti(path, cupti::Detail::everything, gpu.kernels, gpu.transfers.stream());
  return "it recorded a kernel and its time";
}

}  // namespace

std::string try_feature(Feature feature, Gpu& gpu, const std::string& cupti_path) {
  switch (feature) {
    case Feature::guard_pages: return try_guard_pages(gpu);
    case Feature::host_register: return try_host_register(gpu);
    case Feature::canaries: return try_canaries(gpu);
    case Feature::inputs: return try_inputs(gpu);
    case Feature::poison: return try_poison(gpu);
    case Feature::shared_poison: return try_shared_poison(gpu);
    case Feature::stream_delays: return try_stream_delays(gpu);
    case Feature::copy_delays: return try_copy_delays(gpu);
    case Feature::timers: return try_timers(gpu);
    case Feature::cupti: break;
  }
  return try_tracing(gpu, cupti_path);
}

}  // namespace sil::cuda
