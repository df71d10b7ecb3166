#include <fmt/core.h>

#include <chrono>
#include <mutex>

#include "target-agent/cuda/gpu.h"
#include "target-agent/cuda/host_arrays.h"
#include "target-agent/cuda/own_buffers.h"
#include "target-agent/cuda/queued_fills.h"
#include "target-agent/cuda/stream_disturber.h"
#include "target-agent/cuda/symbols.h"
#include "target-agent/include/silpil/hooks.h"
#include "target-agent/worker/frame.h"
#include "target-agent/worker/placement.h"
#include "target-agent/worker/shared_object.h"

namespace sil::cuda {
namespace {

bool is_on_device(const worker::Operand& operand) { return operand.is_in(v1::Argument::DEVICE); }

// An ordinary one, which waits for the default stream. It lives as long as the process.
Stream stream_for_entries() {
  static const Stream stream = [] {
    Stream made = nullptr;
    check(driver().cuStreamCreate(&made, 0), "make a stream");
    return made;
  }();
  return stream;
}

class EntrySubject;
// Hooks are plain functions, and one entry is loaded at a time.
EntrySubject* current = nullptr;

class EntrySubject : public Subject {
 public:
  EntrySubject(Gpu& gpu, const v1::Load& request)
      : gpu_(gpu),
        object_(request),
        shim_(*static_cast<sil_module::Shim*>(object_.symbol("sil_shim"))),
        buffers_(gpu.transfers),
        disturber_(gpu.kernels) {
    current = this;
  }
  EntrySubject(const EntrySubject&) = delete;
  EntrySubject& operator=(const EntrySubject&) = delete;
  ~EntrySubject() override { shim_.hooks = {}; }

  [[nodiscard]] v1::Loaded signatures() const override { return object_.signatures(); }

  void run(const worker::Call& call, v1::RunResult& result) override {
    using Clock = std::chrono::steady_clock;
    worker::Frame frame(call, object_.function());
    const bool has_stream = stage(call, frame);
    start_watching(call);
    if (call.is_first) object_.call_init();
    const std::vector<Address> symbols = stage_symbols(call);

    const bool is_checked = wire::is_checked(call.run);
    Meter* meter = gpu_.meter_of(call.run);
    if (!is_checked && !gpu_.small_buffer) gpu_.small_buffer.emplace(1);
    if (meter != nullptr) meter->prepare_call(call.run);
    Clock::duration elapsed{};
    const auto timed = [&](const auto& work) {
      const auto start = Clock::now();
      work();
      elapsed += Clock::now() - start;
    };
    Status status = kSuccess;
    if (meter != nullptr) meter->call_starts();
    timed([&] { frame.invoke(result); });
    if (meter != nullptr) meter->call_returned();
    // As they stand on return: a copy that is still on its way must not be waited for, unless it is
    // on the stream that the caller gave.
    collect_from(v1::Argument::HOST, call, result);
    if (has_stream && is_checked)
      timed([&] { driver().cuStreamSynchronize(stream_for_entries()); });
    collect_from(v1::Argument::PINNED, call, result);
    timed([&] { status = driver().cuCtxSynchronize(); });
    if (meter != nullptr) meter->call_finished();

    shim_.collect_error();
    if (const int code = frame.returned_error()) shim_.report_returned(code);
    frame.store_result();
    if (status == kSuccess) {
      collect_from(v1::Argument::MANAGED, call, result);
      if (is_checked) collect_from_device(call, symbols, result);
      if (call.is_last) object_.call_terminate();
      shim_.collect_error();
    }
    result.MergeFrom(stop_watching());
    check(call.is_last ? driver().cuCtxSynchronize() : status, "wait for the GPU");
    result.set_seconds(std::chrono::duration<double>(elapsed).count());
    result.set_completed(true);
  }

  std::optional<v1::Fault> explain_address(const void* address) override {
    return host_arrays_.explain_address(address);
  }

  std::optional<v1::Fault> earlier_fault() override {
    return seen_.faults().empty() ? std::nullopt : std::optional(seen_.faults(0));
  }

 private:
  // Returns whether it is given a stream.
  bool stage(const worker::Call& call, worker::Frame& frame) {
    bool has_stream = false;
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      const worker::Operand& operand = call.operands[i];
      if (operand.role() == v1::Argument::STREAM) {
        frame.point(i, stream_for_entries());
        has_stream = true;
      } else if (is_on_device(operand)) {
        frame.point(i, reinterpret_cast<void*>(gpu_.stage(call, i)));
      } else if (operand.is_array() && !operand.is_in(v1::Argument::SYMBOL)) {
        frame.point(i, host_arrays_.of(call, i).stage(operand, call.run).data());
      }
    }
    gpu_.transfers.finish();
    return has_stream;
  }

  // After `init`, which may set them too. Returns their addresses, by operand.
  std::vector<Address> stage_symbols(const worker::Call& call) {
    std::vector<Address> addresses(call.operands.size());
    std::size_t variable = 0;
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      if (!call.operands[i].is_in(v1::Argument::SYMBOL)) continue;
      addresses[i] = reinterpret_cast<Address>(object_.locate(variable++, call.operands[i]));
      check(driver().cuCtxSynchronize(), "wait for the GPU");
      stage_symbol(addresses[i], call.operands[i], call.run, gpu_.transfers.stream());
    }
    return addresses;
  }

  void collect_from(v1::Argument::Memory memory, const worker::Call& call, v1::RunResult& result) {
    for (std::size_t i = 0; i < call.operands.size() && wire::is_checked(call.run); ++i) {
      if (call.operands[i].is_in(memory))
        host_arrays_.of(call, i).collect(call.operands[i], result);
    }
  }

  void collect_from_device(const worker::Call& call, const std::vector<Address>& symbols,
                           v1::RunResult& result) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      if (is_on_device(call.operands[i])) gpu_.collect(call, i, result);
      if (symbols[i] != 0) {
        collect_symbol(symbols[i], call.operands[i], gpu_.transfers.stream(), result);
      }
    }
    buffers_.check_canaries(result);
    gpu_.transfers.finish();
  }

  void start_watching(const worker::Call& call) {
    if (!call.is_first) return;
    const std::scoped_lock lock(mutex_);
    shim_.hooks = hooks_for(call.run);
    conditions_ = call.run;
    guard_own_buffers_ = is_guarded(call.run, call.operands.size());
    device_arguments_.clear();
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      if (is_on_device(call.operands[i])) device_arguments_.push_back(&gpu_.arrays[i]);
    }
    buffers_.restart_numbering();
    fills_.forget();
    disturber_.start_run(call.run);
  }

  v1::RunResult stop_watching() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(seen_, {});
  }

  // Later faults of a kind mostly follow from the first.
  void note(const v1::Fault& fault) {
    for (const v1::Fault& earlier : seen_.faults()) {
      if (earlier.kind() == fault.kind()) return;
    }
    *seen_.add_faults() = fault;
  }

  void check_range(const void* start, std::size_t bytes, const char* call) {
    if (bytes == 0) return;
    const auto address = reinterpret_cast<Address>(start);
    if (const auto fault = buffers_.check_range(address, bytes, call)) note(*fault);
    for (const DeviceArray* array : device_arguments_) {
      if (const auto fault = array->check_range(address, bytes, call)) note(*fault);
    }
  }

  // Runs a hook's work, from any of the user's threads. If the driver fails, the user's own call
  // meets that failure next. Work for another GPU is left alone.
  template <class Work>
  static auto locked(const Work& work) -> decltype(work(*current)) {
    const std::scoped_lock lock(current->mutex_);
    Context context = nullptr;
    driver().cuCtxGetCurrent(&context);
    if (context == nullptr) driver().cuCtxSetCurrent(context = current->gpu_.context);
    try {
      if (context == current->gpu_.context) return work(*current);
    } catch (const std::exception&) {
      current->gpu_.transfers.discard();
    }
    return decltype(work(*current))();
  }

  [[nodiscard]] sil_module::Hooks hooks_for(const v1::Run& run) const {
    const sil_module::Hooks all = hooks();
    if (gpu_.is_plain || wire::needs_meter(run)) return {.error = all.error};
    if (wire::is_checked(run)) return all;
    // It may free what it allocated in a checked run.
    return {.owns = all.owns,
            .release = all.release,
            .release_all = all.release_all,
            .await_fill = all.await_fill,
            .error = all.error};
  }

  static sil_module::Hooks hooks() {
    using Self = EntrySubject;
    return {
        .allocate =
            [](std::size_t bytes) {
              return reinterpret_cast<void*>(locked([&](Self& self) {
                return self.buffers_.allocate(bytes, self.conditions_, self.guard_own_buffers_);
              }));
            },
        .owns =
            [](const void* start) {
              const std::scoped_lock lock(current->mutex_);
              return current->buffers_.owns(reinterpret_cast<Address>(start));
            },
        .release =
            [](void* start) {
              locked([&](Self& self) {
                self.buffers_.release(reinterpret_cast<Address>(start), self.seen_);
              });
            },
        .release_all = [] { locked([](Self& self) { self.buffers_.release_all(self.seen_); }); },
        .poison = [] { return int{worker::leftover_poison(current->conditions_)}; },
        .fill_queued =
            [](void* start, void* stream) {
              locked([&](Self& self) {
                self.fills_.add(reinterpret_cast<Address>(start), static_cast<Stream>(stream));
              });
            },
        .await_fill =
            [](void* start) {
              locked([&](Self& self) { self.fills_.await(reinterpret_cast<Address>(start)); });
            },
        .check_range =
            [](const void* start, std::size_t bytes, const char* call) {
              locked([&](Self& self) { self.check_range(start, bytes, call); });
            },
        .before_work =
            [](void* stream, bool is_kernel) {
              locked([&](Self& self) {
                self.disturber_.before_work(static_cast<Stream>(stream), is_kernel);
              });
            },
        .error =
            [](int code, const char* name, const char* text) {
              const std::scoped_lock lock(current->mutex_);
              current->note(cuda_error(code, fmt::format("{} ({})", text, name)));
            },
    };
  }

  Gpu& gpu_;
  worker::SharedObject object_;
  sil_module::Shim& shim_;
  HostArrays host_arrays_;

  std::mutex mutex_;  // Guards what follows.
  OwnBuffers buffers_;
  QueuedFills fills_;
  StreamDisturber disturber_;
  v1::Run conditions_;
  bool guard_own_buffers_ = true;
  std::vector<const DeviceArray*> device_arguments_;
  v1::RunResult seen_;
};

}  // namespace

std::unique_ptr<Subject> load_entry(Gpu& gpu, const v1::Load& request) {
  return std::make_unique<EntrySubject>(gpu, request);
}

}  // namespace sil::cuda
