#include "target-agent/worker/steps.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "common/os/gate.h"
#include "target-agent/worker/holdings.h"

namespace sil::worker {
namespace {
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using OnWait = std::function<void(std::chrono::milliseconds)>;

constexpr auto kWorthTelling = 100ms;
constexpr std::uint32_t kMostStepsTraced = 10;
constexpr std::uint32_t kMostStepsSampled = 10'000;
constexpr std::int64_t kNoStep = -1;
std::atomic<std::int64_t> running_step = kNoStep;

Call call_for(const v1::Case& request, const v1::Run& run, os::SharedPages& memory,
              std::size_t step) {
  Call call{{}, request.launch(), run, step == 0, step + 1 == wire::steps_of(request)};
  call.operands.reserve(request.arguments_size());
  int outputs = 0;
  for (const v1::Argument& argument : request.arguments()) {
    Operand operand{argument, wire::type_of(argument), wire::bytes_of(argument), {}, {}};
    operand.index = call.operands.size();
    if (const int index = static_cast<int>(operand.index); index < run.slice_offsets_size())
      operand.slice_bytes = run.slice_offsets(index) * operand.type.bytes();
    const v1::Argument::Role role = argument.role();
    const std::size_t skipped = argument.per_step() ? step * operand.bytes : 0;
    operand.carries_over = step > 0 && (role == v1::Argument::SCRATCH ||
                                        (role == v1::Argument::INOUT && !argument.per_step()));
    if (role == v1::Argument::VALUE) {
      operand.input = std::as_bytes(std::span(argument.value())).subspan(skipped, operand.bytes);
    }
    if (wire::has_input(argument) && !operand.carries_over) {
      operand.input = memory.reach(argument.input_offset() + skipped, operand.bytes);
    }
    if (wire::has_output(argument) && wire::is_checked(run)) {
      const std::size_t bytes = wire::output_bytes_of(argument);
      operand.output = memory.reach(run.output_offsets(outputs) + step * bytes, bytes);
      if (run.may_repeat() && request.steps() == 0)
        operand.earlier_output = memory.reach(request.runs(0).output_offsets(outputs), bytes);
      ++outputs;
    }
    call.operands.push_back(operand);
  }
  return call;
}

// The worker's side of a gate.
class Pacing {
 public:
  Pacing(os::SharedPages& memory, std::size_t offset, const OnWait& on_wait)
      : gate_(*reinterpret_cast<os::Gate*>(memory.reach(offset, sizeof(os::Gate)).data())),
        on_wait_(on_wait) {}

  // False if the client has given up.
  bool await(std::uint32_t step) {
    for (std::uint32_t allowed = 0; allowed <= step;) {
      const auto start = Clock::now();
      allowed = gate_.allowed.await_above(step, kWorthTelling);
      if (allowed == os::Gate::kClosed) return false;
      for (untold_ += Clock::now() - start; untold_ >= kWorthTelling; untold_ -= kWorthTelling) {
        on_wait_(kWorthTelling);
      }
    }
    return true;
  }

  void finish(std::uint32_t step) { gate_.done.raise_to(step + 1); }

 private:
  os::Gate& gate_;
  const OnWait& on_wait_;
  Clock::duration untold_{};
};

// Later steps mostly repeat a fault.
void add_new_faults(const v1::RunResult& part, std::uint32_t step, v1::RunResult& whole) {
  for (const v1::Fault& fault : part.faults()) {
    const auto is_alike = [&](const v1::Fault& known) {
      return known.kind() == fault.kind() && known.argument() == fault.argument() &&
             known.tentative() == fault.tentative();
    };
    if (std::any_of(whole.faults().begin(), whole.faults().end(), is_alike)) continue;
    (*whole.add_faults() = fault).set_step(step);
  }
}

// The latest of each kind stands.
void add_holdings(const v1::RunResult& part, v1::RunResult& whole) {
  auto& all = *whole.mutable_holdings();
  for (const v1::Holding& holding : part.holdings()) {
    const auto known = std::find_if(all.begin(), all.end(), [&](const v1::Holding& each) {
      return each.what() == holding.what();
    });
    (known != all.end() ? *known : *all.Add()) = holding;
  }
}

v1::RunResult run_once(Backend& backend, const v1::Case& request, const v1::Run& run,
                       os::SharedPages& memory, const OnWait& on_wait) {
  const auto run_step = [&](std::uint32_t step) {
    return attempt<v1::RunResult>(
        [&] { return backend.run(call_for(request, run, memory, step)); });
  };
  if (request.steps() == 0) return run_step(0);

  std::optional<Pacing> pacing;
  if (run.is_paced()) pacing.emplace(memory, run.gate_offset(), on_wait);
  v1::RunResult whole;
  for (std::uint32_t step = 0; step < request.steps(); ++step) {
    v1::RunResult part;
    if (!pacing || pacing->await(step)) {
      running_step = step;
      part = run_step(step);
      running_step = kNoStep;
    } else {
      *part.add_faults() = wire::make_fault(v1::Fault::TOOL_ERROR, "its client stopped the run");
    }
    add_new_faults(part, step, whole);
    for (const std::string& sentence : part.unchecked()) {
      if (std::ranges::count(whole.unchecked(), sentence) == 0) whole.add_unchecked(sentence);
    }
    for (const std::uint32_t waiver : part.waived()) {
      if (std::ranges::count(whole.waived(), waiver) == 0) whole.add_waived(waiver);
    }
    whole.mutable_coverage()->MergeFrom(part.coverage());
    whole.mutable_branches()->MergeFrom(part.branches());
    whole.mutable_evaluations()->MergeFrom(part.evaluations());
    add_holdings(part, whole);
    whole.set_completed(part.completed());
    if (!part.completed() || part.worker_lost()) {
      // Nothing has undone `init`, so no other run may follow.
      whole.set_worker_lost(true);
      whole.set_completed(false);
      break;
    }
    whole.mutable_kernels()->MergeFrom(part.kernels());
    whole.set_seconds(whole.seconds() + part.seconds());
    if (run.schedule() == v1::Run::NATURAL) {
      whole.add_step_seconds(static_cast<float>(part.seconds()));
    }
    if (pacing) pacing->finish(step);
  }
  return whole;
}

}  // namespace

v1::RunResult run_steps(Backend& backend, const v1::Case& request, const v1::Run& run,
                        os::SharedPages& memory, const OnWait& on_wait) {
  if (!wire::needs_meter(run)) {
    v1::RunResult result = run_once(backend, request, run, memory, on_wait);
    if (run.lists_holdings()) {
      holdings().list_all(result);
      result.set_worker_lost(true);
    }
    return result;
  }
  v1::Case shortened = request;
  shortened.set_steps(std::min(
      request.steps(), run.purpose() == v1::Run::TRACE ? kMostStepsTraced : kMostStepsSampled));
  auto told = Clock::now();
  const Repeat repeat = [&](std::vector<float>& seconds) {
    const v1::RunResult once = run_once(backend, shortened, run, memory, on_wait);
    for (const v1::Fault& fault : once.faults()) {
      if (!fault.tentative()) throw FaultError(fault);
    }
    seconds.insert(seconds.end(), once.step_seconds().begin(), once.step_seconds().end());
    if (request.steps() == 0) seconds.push_back(static_cast<float>(once.seconds()));
    // Each repeat gets the whole timeout.
    if (const auto now = Clock::now(); now - told >= kWorthTelling)
      on_wait(std::chrono::ceil<std::chrono::milliseconds>(now - std::exchange(told, now)));
  };
  auto result = attempt<v1::RunResult>([&] {
    v1::RunResult measured;
    backend.measure(run, repeat, measured);
    measured.set_completed(true);
    return measured;
  });
  result.set_worker_lost(!result.completed());
  return result;
}

bool start_ahead(Backend& backend, const v1::Case& request, const v1::Run& run,
                 os::SharedPages& memory) {
  if (request.steps() != 0 || !wire::is_checked(run) || run.may_repeat()) return false;
  std::optional<Call> call;
  try {
    call.emplace(call_for(request, run, memory, 0));
  } catch (const std::bad_alloc&) {
    return false;  // It is reported when the run's turn comes.
  }
  return backend.start_ahead(*call);
}

std::optional<std::uint32_t> current_step() {
  const std::int64_t step = running_step;
  return step == kNoStep ? std::nullopt : std::optional(static_cast<std::uint32_t>(step));
}

}  // namespace sil::worker
