#include "host/target/stream.h"

#include "common/os/large_arrays.h"
#include "host/target/errors.h"
#include "host/target/translation.h"
#include "host/target/waivers.h"
#include "proto/wire/arguments.h"
#include "proto/wire/chunks.h"

namespace sil::target {

namespace {

// Beyond this, an agent that is sent the arrays gets a case run by run. Otherwise it would hold the
// outputs of all its runs at once.
constexpr std::size_t kLargeToSend = std::size_t{64} << 20;

// A smaller array costs less to send than to ask about.
constexpr std::size_t kSmallestBlob = 1024;

std::size_t output_bytes_of(const Job& job) {
  std::size_t bytes = 0;
  for (const v1::Argument& argument : job.transfer->request.arguments()) {
    if (wire::has_output(argument))
      bytes += wire::all_output_bytes_of(argument, job.transfer->request);
  }
  return bytes;
}

}  // namespace

Stream::Stream(AgentClient& agent, const Open& wanted, const os::SharedArena& arena)
    : agent_(agent), shares_memory_(agent.is_private()), has_tool_(wanted.tool != Tool::none) {
  v1::Open open = to_wire(wanted);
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
  google::protobuf::Arena arena;
  v1::RunRequest& whole = *google::protobuf::Arena::CreateMessage<v1::RunRequest>(&arena);
  v1::Batch& batch = *whole.mutable_batch();
  // Held here too, since the reader may give the jobs back at any time.
  Tensors inputs;
  const bool is_paced = !jobs.empty() && jobs[0].transfer->gate;
  for (Job& job : jobs) {
    if (!shares_memory_ && !is_paced) {
      send_as_blobs(job);
      inputs.insert(inputs.end(), job.transfer->sent.begin(), job.transfer->sent.end());
    }
    v1::Case& request = *batch.add_cases() = job.transfer->request;
    request.set_timeout_ms(job.timeout.count());
  }
  // A tool's worker ends after one batch.
  const bool run_by_run = !shares_memory_ && !has_tool_ && !is_paced && jobs.size() == 1 &&
                          output_bytes_of(jobs[0]) > kLargeToSend;
  std::future<std::vector<Job>> done;
  {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    done = pending_.emplace_back(Pending{std::move(jobs), run_by_run, {}}).done.get_future();
  }
  if (!run_by_run) {
    send(whole, inputs);
    return done;
  }
  const auto& runs = batch.cases(0).runs();
  for (int run = 0; run < runs.size(); ++run) {
    v1::RunRequest request = whole;
    v1::Batch& part = *request.mutable_batch();
    part.mutable_cases(0)->clear_runs();
    *part.mutable_cases(0)->add_runs() = runs[run];
    part.set_use_kept_inputs(run > 0);
    part.set_keep_inputs(run + 1 < runs.size());
    send(request, inputs);
  }
  return done;
}

// If a write fails, the reader learns why.
void Stream::send(const v1::RunRequest& request, const Tensors& inputs) {
  if (!call_->write(request) || inputs.empty()) return;
  std::vector<std::span<const std::byte>> arrays;
  auto input = inputs.begin();
  for (const v1::Case& each : request.batch().cases()) {
    for (const v1::Argument& argument : each.arguments()) {
      const bool is_kept = request.batch().use_kept_inputs() && argument.role() == v1::Argument::IN;
      if (wire::travels_in_step(argument, 0) && !is_kept) arrays.emplace_back(input->bytes());
      ++input;
    }
  }
  v1::RunRequest piece;
  wire::send_chunks(arrays, *piece.mutable_data(), [&] { return call_->write(piece); });
}

void Stream::send_as_blobs(Job& job) {
  for (std::size_t i = 0; i < job.transfer->sent.size(); ++i) {
    v1::Argument& argument = *job.transfer->request.mutable_arguments(static_cast<int>(i));
    const Tensor& input = job.transfer->sent[i];
    if (!wire::has_input(argument) || !input.recurs() || input.bytes().size() < kSmallestBlob)
      continue;
    argument.set_input_blob(
        agent_.keep({reinterpret_cast<const char*>(input.at(0)), input.bytes().size()})
            .value_or(""));
  }
}

void Stream::allow_step(const Job& job, std::uint32_t step) {
  if (shares_memory_) return gate_of(job).allowed.raise_to(step + 1);
  std::vector<std::span<const std::byte>> arrays;
  for (std::size_t i = 0; i < job.transfer->sent.size(); ++i) {
    const v1::Argument& argument = job.transfer->request.arguments(static_cast<int>(i));
    if (!wire::travels_in_step(argument, step)) continue;
    arrays.emplace_back(job.transfer->sent[i]
                            .part(step, argument.per_step() ? job.transfer->request.steps() : 1)
                            .bytes());
  }
  v1::RunRequest request;
  request.mutable_step();
  if (call_->write(request))
    wire::send_chunks(arrays, *request.mutable_data(), [&] { return call_->write(request); });
}

void Stream::stop_steps(const Job& job) {
  if (shares_memory_) return gate_of(job).allowed.raise_to(os::Gate::kClosed);
  v1::RunRequest request;
  request.mutable_step()->set_stop(true);
  call_->write(request);
}

void Stream::accept_step(const Job& job, std::uint32_t step) {
  if (!job.transfer->gate || step >= job.transfer->request.steps())
    throw std::invalid_argument("it made a step out of turn");
  std::vector<std::span<std::byte>> arrays;
  for (const Tensor& output : job.transfer->received[0]) {
    if (output) arrays.push_back(output.part(step, job.transfer->request.steps()).bytes());
  }
  receive(arrays);
  gate_of(job).done.raise_to(step + 1);
}

void Stream::read_results() {
  try {
    std::size_t run = 0;
    std::uint32_t step = 0;
    for (v1::RunResponse response; agent_.read(*call_, response);) {
      std::unique_lock lock(mutex_);
      if (pending_.empty() || !(response.has_results() || response.has_step())) {
        throw std::invalid_argument("it answered out of turn");
      }
      Pending& oldest = pending_.front();
      lock.unlock();
      if (response.has_step()) {
        accept_step(oldest.jobs.at(0), step++);
        continue;
      }
      accept(response.results(), oldest.jobs,
             oldest.run_by_run ? std::optional(run) : std::nullopt);
      if (oldest.run_by_run && ++run < oldest.jobs[0].outputs.size()) continue;
      run = step = 0;
      for (const Job& job : oldest.jobs) {
        for (std::size_t each = 0; each < job.results.size() && !job.transfer->gate; ++each) {
          if (job.has_completed(each)) unpack(job, each, 0, wire::steps_of(job.transfer->request));
        }
      }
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

void Stream::accept(const v1::Results& results, std::vector<Job>& jobs,
                    std::optional<std::size_t> only_run) {
  std::vector<std::span<std::byte>> arrays;
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    Job& job = jobs[index];
    job.results.reserve(job.runs.size());
    job.conditions.clear();
    for (const v1::Conditions& told : results.during()) job.conditions.push_back(from_wire(told));
    for (std::size_t run = 0; run < (only_run ? 1 : job.outputs.size()) && alive_; ++run) {
      // Silence must never pass for success.
      if (index >= static_cast<std::size_t>(results.cases_size()) ||
          run >= static_cast<std::size_t>(results.cases(static_cast<int>(index)).runs_size())) {
        throw std::invalid_argument("a run has no result");
      }
      const v1::RunResult& result =
          results.cases(static_cast<int>(index)).runs(static_cast<int>(run));
      job.results.push_back(from_wire(result));
      apply_waivers(job.transfer->request.runs(static_cast<int>(only_run.value_or(run))), result,
                    job.results.back());
      const bool is_lost = result.worker_lost() && !job.runs[only_run.value_or(run)].lists_holdings;
      if ((!result.completed() || is_lost) && result.faults().empty()) {
        throw std::invalid_argument("a run failed without a reason");
      }
      if (result.worker_lost()) alive_ = false;
      if (shares_memory_) share_repeated_outputs(job, run, result);
      take_boxes(job, only_run.value_or(run), result);
      for (const Tensor& output : job.transfer->received[only_run.value_or(run)]) {
        if (output && result.completed() && !shares_memory_ && !job.transfer->gate)
          arrays.push_back(output.bytes());
      }
    }
  }
  receive(arrays);
}

void Stream::receive(const std::vector<std::span<std::byte>>& arrays) {
  for (const std::span<std::byte> array : arrays) os::use_huge_pages(array);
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
