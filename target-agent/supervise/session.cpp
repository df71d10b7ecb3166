#include "target-agent/supervise/session.h"

#include <fmt/core.h>

#include <csignal>

#include "proto/wire/arguments.h"
#include "proto/wire/faults.h"
#include "target-agent/worker/channel.h"

namespace sil::supervise {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

constexpr milliseconds kLoadLimit = 60s;
constexpr milliseconds kFinishLimit = 60s;
constexpr milliseconds kDefaultRunLimit = 60s;
constexpr milliseconds kLongestRunLimit = 24h * 365;
constexpr int kManyCases = 8;

// A timeout is for the user's code. This covers what the worker does around it: starting the CUDA
// runtime, moving arrays at no less than 100 MB/s, and a millisecond for each step.
milliseconds grace_for(const v1::Case& request) {
  std::size_t bytes = 0;
  for (const v1::Argument& argument : request.arguments()) bytes += wire::bytes_of(argument);
  return 500ms + milliseconds(wire::steps_of(request) * bytes / 100'000 + request.steps());
}

}  // namespace

Session::Session(WorkerPool& pool, Cancelled cancelled, bool for_kernel)
    : pool_(pool), cancelled_(std::move(cancelled)), for_kernel_(for_kernel) {
  take_worker();
}

void Session::take_worker() {
  // A GPU may take only one context at a time.
  member_.worker.reset();
  member_ = pool_.take(cancelled_, for_kernel_);
  if (!member_.hello->has_device()) throw DeviceError(member_.hello->problem());
  ++member_.uses;
}

std::variant<v1::WorkerReply, v1::Fault> Session::await(milliseconds limit, milliseconds grace,
                                                        std::string& printed) {
  using Clock = std::chrono::steady_clock;
  auto deadline = Clock::now() + limit + grace;
  Worker::Outcome outcome = member_.worker->receive(limit + grace, cancelled_);
  while (const auto* reply = std::get_if<v1::WorkerReply>(&outcome)) {
    if (reply->reply_case() != v1::WorkerReply::kWaitedMs) break;
    deadline += milliseconds(reply->waited_ms());
    outcome = member_.worker->receive(std::chrono::ceil<milliseconds>(deadline - Clock::now()),
                                      cancelled_);
  }
  if (auto* reply = std::get_if<v1::WorkerReply>(&outcome)) {
    if (reply->reply_case() == v1::WorkerReply::kFailure) throw DeviceError(reply->failure());
    return std::move(*reply);
  }
  printed = member_.worker->take_printed(program_.has_value());
  member_.worker.reset();
  if (std::holds_alternative<Worker::Abandoned>(outcome)) throw DeviceError("cancelled");
  if (const auto* status = std::get_if<os::ExitStatus>(&outcome)) {
    if (worker::asks_to_end(status->signal)) throw DeviceError("a worker was ended from outside");
    if (status->signal == SIGKILL) {
      v1::Fault fault =
          wire::make_fault(v1::Fault::OUT_OF_MEMORY,
                           "its process was killed from outside, most likely for lack of memory");
      fault.set_was_killed(true);
      return fault;
    }
    return wire::make_fault(v1::Fault::CRASH, "ended its process with " + status->text());
  }
  return wire::make_fault(
      v1::Fault::TIMEOUT,
      fmt::format("did not finish within {:g} s", std::chrono::duration<double>(limit).count()));
}

v1::Loaded Session::load(const v1::Load& request) {
  v1::WorkerRequest message;
  *message.mutable_load() = request;
  member_.worker->send(message);
  v1::Loaded loaded;
  std::string printed;
  auto answer = await(kLoadLimit, 0ms, printed);
  if (auto* reply = std::get_if<v1::WorkerReply>(&answer)) {
    loaded = std::move(*reply->mutable_loaded());
  } else {
    *loaded.add_faults() = std::get<v1::Fault>(answer);
  }
  loaded.mutable_printed()->append(printed);
  if (!loaded.faults().empty()) member_.worker.reset();
  is_spent_ = is_spent_ || loaded.spends_worker();
  if (loaded.runs_once()) program_ = message.load();
  return loaded;
}

void Session::announce(const google::protobuf::RepeatedPtrField<v1::Case>& cases) {
  if (!program_) send(cases);
}

void Session::send(const google::protobuf::RepeatedPtrField<v1::Case>& cases) {
  if (!is_alive()) return;
  v1::WorkerRequest message;
  *message.mutable_run()->mutable_cases() = cases;
  member_.worker->send(message);
  unanswered_ = cases.size();
}

void Session::run(const v1::Case& request, RunResults& results) {
  program_ ? run_each_in_new_worker(request, results) : collect(request, results);
}

void Session::run_each_in_new_worker(const v1::Case& request, RunResults& results) {
  v1::Case one = request;
  for (const v1::Run& run : request.runs()) {
    if (!is_alive()) return;
    if (std::exchange(has_run_program_, true)) {
      take_worker();
      if (const v1::Loaded loaded = load(program_.value()); !loaded.faults().empty()) {
        v1::RunResult& result = *results.Add();
        *result.mutable_faults() = loaded.faults();
        result.set_worker_lost(true);
        return;
      }
    }
    one.clear_runs();
    *one.add_runs() = run;
    collect(one, results);
  }
}

void Session::collect(const v1::Case& request, RunResults& results) {
  const milliseconds limit =
      request.timeout_ms() == 0
          ? kDefaultRunLimit
          : milliseconds(std::min<std::uint64_t>(request.timeout_ms(), kLongestRunLimit.count()));
  if (unanswered_ == 0) {
    v1::Cases alone;
    *alone.add_cases() = request;
    send(alone.cases());
  }
  --unanswered_;
  for (int run = 0; run < request.runs_size() && is_alive(); ++run) {
    if (unanswered_ >= kManyCases) member_.worker->let_replies_gather();
    v1::RunResult& result = *results.Add();
    std::string printed;
    auto answer = await(limit, grace_for(request), printed);
    if (auto* reply = std::get_if<v1::WorkerReply>(&answer)) {
      result = std::move(*reply->mutable_result());
    } else {
      *result.add_faults() = std::get<v1::Fault>(answer);
      result.set_worker_lost(true);
    }
    if (!result.completed() && !wire::has_certain_fault(result)) {
      *result.add_faults() =
          wire::make_fault(v1::Fault::CRASH, "damaged the process that it ran in");
      result.set_worker_lost(true);
    }
    result.mutable_printed()->append(printed);
    if (wire::has_certain_fault(result) && !std::exchange(is_spent_, true))
      pool_.start_spares(for_kernel_);
    if (result.worker_lost()) leaving_ = std::move(member_.worker);
  }
}

void Session::finish() {
  if (is_alive()) {
    v1::WorkerRequest message;
    message.set_finish(true);
    member_.worker->send(message);
    leaving_ = std::move(member_.worker);
  }
  if (leaving_) leaving_->receive(kFinishLimit, cancelled_);
  leaving_.reset();
}

void Session::close() {
  if (is_alive() && !is_spent_) return pool_.give_back(std::move(member_));
  // A kernel's worker has no thread of the user's that might still write to the arrays.
  if (for_kernel_) pool_.discard(std::move(is_alive() ? member_.worker : leaving_));
}

}  // namespace sil::supervise
