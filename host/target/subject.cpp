#include "host/target/subject.h"

#include <algorithm>
#include <numeric>

#include "host/target/errors.h"
#include "host/target/signature.h"
#include "proto/wire/faults.h"

namespace sil::target {
namespace {

constexpr unsigned kFullAlignment = 512;
constexpr unsigned kVectorAlignment = 16;

// As floats: NaN; huge, since fmaxf drops a NaN; and zero or hugely negative, since fminf drops
// both.
constexpr unsigned kNan = 0xFF;
constexpr unsigned kHuge = 0x7B;
constexpr std::array<unsigned, 2> kLow = {0xFB, 0x00};

// Beyond this, a third run is made only if it places an array differently.
constexpr std::uint64_t kLargeCase = std::uint64_t{64} << 20;

// From here on, an output that repeats the first run's is cheaper to compare than to fetch.
constexpr std::uint64_t kWorthSharing = std::uint64_t{4} << 20;

v1::Run conditions(unsigned poison, v1::Run::Placement placement, v1::Run::Schedule schedule) {
  v1::Run run;
  run.set_poison(poison);
  run.set_placement(placement);
  run.set_schedule(schedule);
  return run;
}

void refuse_if(const std::optional<std::string>& misfit) {
  if (misfit) throw TestStopped({.kind = FindingKind::build_error, .message = *misfit});
}

}  // namespace

Subject::Subject(const suite::Test& test, AgentClient& agent, const v1::Open& open,
                 code::Convention convention, const v1::Device& device, os::SharedArena& arena)
    : test_(test),
      arena_(arena),
      convention_(std::move(convention)),
      executor_(agent, open, arena),
      on_gpu_(device.kind() == v1::Device::GPU),
      times_apart_(on_gpu_ && device.measures() && test.kind == suite::Test::Kind::entry) {
  const v1::Loaded& loaded = executor_.loaded();
  if (loaded.signatures().empty() || loaded.symbols_size() != open.selection().symbols_size()) {
    throw TargetLost("the agent sent no signature");
  }
  refuse_if(adapt(convention_, test, test.function, loaded.signatures(0), Fit::exact));
  refuse_if(misfit_of_symbols(test, loaded));
}

std::vector<v1::Run> Subject::runs_for(const plan::Case& planned) const {
  std::vector<v1::Run> runs = {conditions(kNan, v1::Run::FRONT, v1::Run::NATURAL),
                               conditions(kHuge, v1::Run::BACK, v1::Run::REVERSED)};
  if (!is_checked_) {
    runs.resize(test_.deterministic ? 2 : 1);
    return runs;
  }
  const bool is_flush_already =
      test_.kind == suite::Test::Kind::kernel &&
      std::all_of(planned.arguments.begin(), planned.arguments.end(), [](const auto& argument) {
        return argument.shape.empty() || argument.bytes % kFullAlignment == 0;
      });
  if (on_gpu_ && !(is_flush_already && planned.total_bytes > kLargeCase)) {
    const unsigned parity = std::accumulate(planned.id.begin(), planned.id.end(), 0U) % 2;
    runs.push_back(conditions(kLow.at(parity), v1::Run::BACK, v1::Run::DELAYED));
    runs.back().set_alignment(is_flush_already ? kFullAlignment : flush_alignment_);
  }
  return runs;
}

v1::Run Subject::timed_run() const {
  v1::Run run = conditions(kNan, v1::Run::FRONT, v1::Run::NATURAL);
  if (times_apart_) run.set_purpose(v1::Run::TIME);
  return run;
}

Job Subject::job_for(const plan::Case& planned, const Tensors& inputs) const {
  std::vector<v1::Run> runs = runs_for(planned);
  for (std::size_t i = 1; i < runs.size(); ++i)
    runs[i].set_may_repeat(planned.total_bytes >= kWorthSharing);
  return job_with(planned, inputs, runs);
}

Job Subject::job_with(const plan::Case& planned, const Tensors& inputs,
                      const std::vector<v1::Run>& runs) const {
  Job job = make_job(test_, convention_, planned, inputs, runs, arena_);
  refuse_if(overflow_of_symbols(test_, job.request, executor_.loaded()));
  return job;
}

PacedRun Subject::begin(const plan::Case& planned, const Tensors& inputs, const v1::Run& run) {
  return {executor_, job_with(planned, inputs, {run})};
}

std::future<std::vector<Job>> Subject::submit(std::vector<Job> jobs) {
  return executor_.submit(std::move(jobs));
}

Job Subject::run(const plan::Case& planned, const Tensors& inputs) {
  return executor_.run(job_for(planned, inputs));
}

Job Subject::run(const plan::Case& planned, const Tensors& inputs,
                 const std::vector<v1::Run>& runs) {
  return executor_.run(job_with(planned, inputs, runs));
}

bool Subject::concede_alignment(const v1::Run& failed) {
  if (failed.alignment() >= kFullAlignment) return false;
  flush_alignment_ = std::max(
      flush_alignment_, failed.alignment() < kVectorAlignment ? kVectorAlignment : kFullAlignment);
  return true;
}

std::optional<Tensors> Subject::evaluate(const plan::Case& planned, const Tensors& inputs,
                                         verdict::Arithmetic /*arithmetic*/) {
  Job job = run(planned, inputs, {runs_for(planned).front()});
  if (wire::has_certain_fault(job.results[0])) return std::nullopt;
  return std::move(job.outputs[0]);
}

}  // namespace sil::target
