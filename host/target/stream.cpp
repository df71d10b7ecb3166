#include "host/target/stream.h"

#include "host/target/errors.h"
#include "proto/wire/arguments.h"
#include "proto/wire/chunks.h"

namespace sil::target {

namespace {

// Beyond this, an agent that is sent the arrays gets a case run by run. Otherwise it would hold the
// outputs of all its runs at once.
constexpr std::size_t kLargeCase = std::size_t{64} << 20;

std::size_t output_bytes_of(const Job& job) {
  std::size_t bytes = 0;
  for (const v1::Argument& argument : job.request.arguments()) {
    if (wire::has_output(argument)) bytes += wire::output_bytes_of(argument);
  }
  return bytes;
}

}  // namespace

Stream::Stream(AgentClient& agent, v1::Open open, const os::SharedArena& arena)
    : agent_(agent), shares_memory_(agent.is_private()), has_tool_(open.tool() != v1::TOOL_NONE) {
  if (shares_memory_) open.set_memory_path(arena.path());
  call_ = agent.open(std::move(open), loaded_);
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
  v1::Batch batch;
  // Held here too, since the reader may give the jobs back at any time.
  Tensors inputs;
  for (const Job& job : jobs) {
    *batch.add_cases() = job.request;
    if (!shares_memory_) inputs.insert(inputs.end(), job.inputs.begin(), job.inputs.end());
  }
  // A tool's worker ends after one batch.
  const bool run_by_run =
      !shares_memory_ && !has_tool_ && jobs.size() == 1 && output_bytes_of(jobs[0]) > kLargeCase;
  std::future<std::vector<Job>> done;
  {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    done = pending_.emplace_back(Pending{std::move(jobs), run_by_run, {}}).done.get_future();
  }
  if (!run_by_run) {
    send(std::move(batch), inputs);
    return done;
  }
  const auto& runs = batch.cases(0).runs();
  for (int run = 0; run < runs.size(); ++run) {
    v1::Batch part = batch;
    part.mutable_cases(0)->clear_runs();
    *part.mutable_cases(0)->add_runs() = runs[run];
    part.set_use_kept_inputs(run > 0);
    part.set_keep_inputs(run + 1 < runs.size());
    send(std::move(part), inputs);
  }
  return done;
}

// If a write fails, the reader learns why.
void Stream::send(v1::Batch batch, const Tensors& inputs) {
  v1::RunRequest request;
  *request.mutable_batch() = std::move(batch);
  if (!call_->write(request) || shares_memory_) return;
  std::vector<std::span<const std::byte>> arrays;
  auto input = inputs.begin();
  for (const v1::Case& each : request.batch().cases()) {
    for (const v1::Argument& argument : each.arguments()) {
      const bool is_kept = request.batch().use_kept_inputs() && argument.role() == v1::Argument::IN;
      if (wire::has_input(argument) && !is_kept) arrays.emplace_back(input->bytes());
      ++input;
    }
  }
  wire::send_chunks(arrays, *request.mutable_data(), [&] { return call_->write(request); });
}

void Stream::read_results() {
  try {
    std::size_t run = 0;
    for (v1::RunResponse response; agent_.read(*call_, response);) {
      std::unique_lock lock(mutex_);
      if (pending_.empty() || !response.has_results()) {
        throw std::invalid_argument("it answered out of turn");
      }
      Pending& oldest = pending_.front();
      lock.unlock();
      accept(*response.mutable_results(), oldest.jobs,
             oldest.run_by_run ? std::optional(run) : std::nullopt);
      if (oldest.run_by_run && ++run < oldest.jobs[0].outputs.size()) continue;
      run = 0;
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

void Stream::accept(v1::Results& results, std::vector<Job>& jobs,
                    std::optional<std::size_t> only_run) {
  std::vector<std::span<std::byte>> arrays;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    Job& job = jobs[index];
    for (std::size_t run = 0; run < (only_run ? 1 : job.outputs.size()) && alive_; ++run) {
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
      for (const Tensor& output : job.outputs[only_run.value_or(run)]) {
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
