#include "host/target/stream.h"

#include "host/target/errors.h"
#include "proto/wire/arguments.h"
#include "proto/wire/chunks.h"

namespace sil::target {

Stream::Stream(AgentClient& agent, v1::Open open, const os::SharedArena& arena)
    : call_(agent.run()), shares_memory_(agent.is_private()) {
  if (shares_memory_) open.set_memory_path(arena.path());
  v1::RunRequest request;
  *request.mutable_open() = std::move(open);
  call_->write(request);
  v1::RunResponse response;
  if (!call_->read(response)) ended_early();
  loaded_ = response.loaded();
  reader_ = std::thread([this] { read_results(); });
}

Stream::~Stream() {
  call_->end_writes();
  reader_.join();
}

void Stream::ended_early() {
  call_->finish();
  throw TargetLost("the agent ended a run early");
}

std::future<std::vector<Job>> Stream::submit(std::vector<Job> jobs) {
  v1::RunRequest request;
  // Held here too, since the reader may give the jobs back at any time.
  Tensors inputs;
  for (const Job& job : jobs) {
    *request.mutable_batch()->add_cases() = job.request;
    for (int i = 0; i < job.request.arguments_size() && !shares_memory_; ++i) {
      if (wire::has_input(job.request.arguments(i))) inputs.push_back(job.inputs[i]);
    }
  }
  std::future<std::vector<Job>> done;
  {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    done = pending_.emplace_back(Pending{std::move(jobs), {}}).done.get_future();
  }
  // If a write fails, the reader learns why.
  if (!call_->write(request) || shares_memory_) return done;
  std::vector<std::span<const std::byte>> arrays;
  for (const Tensor& input : inputs) arrays.emplace_back(input.bytes());
  wire::send_chunks(arrays, *request.mutable_data(), [&] { return call_->write(request); });
  return done;
}

void Stream::read_results() {
  try {
    for (v1::RunResponse response; call_->read(response);) {
      std::unique_lock lock(mutex_);
      if (pending_.empty() || !response.has_results()) {
        throw std::invalid_argument("it answered out of turn");
      }
      Pending& oldest = pending_.front();
      lock.unlock();
      accept(*response.mutable_results(), oldest.jobs);
      lock.lock();
      oldest.done.set_value(std::move(oldest.jobs));
      pending_.pop_front();
    }
    ended_early();
  } catch (const std::invalid_argument& error) {
    call_->cancel();
    const std::scoped_lock lock(mutex_);
    failure_ = std::make_exception_ptr(
        TargetLost(std::string("the agent broke the protocol: ") + error.what()));
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
  }
  const std::scoped_lock lock(mutex_);
  for (Pending& unanswered : pending_) unanswered.done.set_exception(failure_);
}

void Stream::accept(v1::Results& results, std::vector<Job>& jobs) {
  std::vector<std::span<std::byte>> arrays;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    Job& job = jobs[index];
    for (std::size_t run = 0; run < job.outputs.size() && alive_; ++run) {
      // Silence must never pass for success.
      if (index >= static_cast<std::size_t>(results.cases_size()) ||
          run >= static_cast<std::size_t>(results.cases(static_cast<int>(index)).runs_size())) {
        throw std::invalid_argument("a run has no result");
      }
      const v1::RunResult& result = job.results.emplace_back(std::move(
          *results.mutable_cases(static_cast<int>(index))->mutable_runs(static_cast<int>(run))));
      if ((!result.completed() || result.worker_lost()) && result.faults().empty()) {
        throw std::invalid_argument("a run failed without a reason");
      }
      if (result.worker_lost()) alive_ = false;
      for (const Tensor& output : job.outputs[run]) {
        if (output && result.completed() && !shares_memory_) arrays.push_back(output.bytes());
      }
    }
  }
  v1::RunResponse response;
  wire::receive_chunks(arrays, [&] {
    if (!call_->read(response)) ended_early();
    if (response.response_case() != v1::RunResponse::kData) {
      throw std::invalid_argument("outputs ended early");
    }
    return std::string_view(response.data());
  });
}

}  // namespace sil::target
