#include <fmt/core.h>

#include <array>
#include <chrono>
#include <cstring>
#include <mutex>

#include "target-agent/cuda/gpu.h"
#include "target-agent/cuda/own_buffers.h"
#include "target-agent/cuda/queued_fills.h"
#include "target-agent/cuda/stream_disturber.h"
#include "target-agent/include/silpil/hooks.h"
#include "target-agent/worker/host_array.h"
#include "target-agent/worker/placement.h"
#include "target-agent/worker/shared_object.h"

namespace sil::cuda {
namespace {

struct alignas(32) Slot {
  std::array<std::byte, 64> bytes{};
};

bool is_on_host(const worker::Operand& operand) {
  return operand.is_array() && operand.argument.memory() == v1::Argument::HOST;
}

bool is_on_device(const worker::Operand& operand) {
  return operand.is_array() && !is_on_host(operand);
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
    shim_.hooks = gpu.is_plain ? sil_module::Hooks{.error = hooks().error} : hooks();
  }
  EntrySubject(const EntrySubject&) = delete;
  EntrySubject& operator=(const EntrySubject&) = delete;
  ~EntrySubject() override { shim_.hooks = {}; }

  [[nodiscard]] v1::Loaded signatures() const override { return object_.signatures(); }

  void run(const worker::Call& call, v1::RunResult& result) override {
    std::vector<Slot> slots(call.operands.size() + 1);
    std::vector<void*> arguments = stage(call, slots);
    const sil_module::Function& function = object_.function();
    start_watching(call);

    object_.call_init();
    const auto start = std::chrono::steady_clock::now();
    function.call(arguments.data(), &slots.back());
    auto elapsed = std::chrono::steady_clock::now() - start;
    // As they stand on return: a copy that is still on its way must not be waited for.
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      if (is_on_host(call.operands[i])) host_arrays_[i].collect(call.operands[i], result);
    }
    const auto resumed = std::chrono::steady_clock::now();
    const Status status = driver().cuCtxSynchronize();
    elapsed += std::chrono::steady_clock::now() - resumed;
    shim_.collect_error();
    take_result(call, function.signature.result, slots.back());
    if (status == kSuccess) {
      collect_from_device(call, result);
      object_.call_terminate();
      shim_.collect_error();
    }

    result.MergeFrom(stop_watching());
    check(driver().cuCtxSynchronize(), "wait for the GPU");
    result.set_seconds(std::chrono::duration<double>(elapsed).count());
    result.set_completed(true);
  }

  std::optional<v1::Fault> explain_address(const void* address) override {
    for (const worker::HostArray& array : host_arrays_) {
      if (auto fault = array.explain_address(address)) return fault;
    }
    return std::nullopt;
  }

  std::optional<v1::Fault> earlier_fault() override {
    return seen_.faults().empty() ? std::nullopt : std::optional(seen_.faults(0));
  }

 private:
  std::vector<void*> stage(const worker::Call& call, std::vector<Slot>& slots) {
    if (host_arrays_.size() < call.operands.size()) host_arrays_.resize(call.operands.size());
    std::vector<void*> arguments;
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      const worker::Operand& operand = call.operands[i];
      arguments.push_back(&slots[i]);
      if (is_on_host(operand)) {
        const std::byte* start = host_arrays_[i].stage(operand, call.run).data();
        std::memcpy(slots[i].bytes.data(), &start, sizeof start);
      } else if (is_on_device(operand)) {
        const Address start = gpu_.stage(call, i);
        std::memcpy(slots[i].bytes.data(), &start, sizeof start);
      } else {
        std::copy(operand.input.begin(), operand.input.end(), slots[i].bytes.begin());
      }
    }
    gpu_.transfers.finish();
    return arguments;
  }

  void take_result(const worker::Call& call, const sil_module::Parameter& type,
                   const Slot& returned) const {
    if (type.kind == v1::Parameter::CUDA_ERROR) {
      int code = 0;
      std::memcpy(&code, returned.bytes.data(), sizeof code);
      if (code != 0) shim_.report_returned(code);
    }
    if (!call.operands.empty() && call.operands.back().role() == v1::Argument::RESULT) {
      const std::span<std::byte> output = call.operands.back().output;
      std::copy_n(returned.bytes.begin(), output.size(), output.begin());
    }
  }

  void collect_from_device(const worker::Call& call, v1::RunResult& result) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      if (is_on_device(call.operands[i])) gpu_.collect(call, i, result);
    }
    buffers_.check_canaries(result);
    gpu_.transfers.finish();
  }

  void start_watching(const worker::Call& call) {
    const std::scoped_lock lock(mutex_);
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
  std::deque<worker::HostArray> host_arrays_;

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
