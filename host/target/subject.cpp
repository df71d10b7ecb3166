#include "host/target/subject.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "host/target/errors.h"
#include "host/target/signature.h"
#include "host/target/stream.h"
#include "host/target/translation.h"

namespace sil::target {
namespace {

constexpr unsigned kFullAlignment = 512;
constexpr unsigned kVectorAlignment = 16;

// As floats: NaN; huge, since fmaxf drops a NaN; and zero or hugely negative, since fminf drops
// both.
constexpr std::uint8_t kNan = 0xFF;
constexpr std::uint8_t kHuge = 0x7B;
constexpr std::array<std::uint8_t, 2> kLow = {0xFB, 0x00};

// Beyond this, a third run is made only if it places an array differently.
constexpr std::uint64_t kLargeCase = std::uint64_t{64} << 20;

// From here on, an output that repeats the first run's is cheaper to compare than to fetch.
constexpr std::uint64_t kWorthSharing = std::uint64_t{4} << 20;

void refuse_if(const std::optional<std::string>& misfit) {
  if (misfit) throw TestStopped({.kind = FindingKind::build_error, .message = *misfit});
}

}  // namespace

Subject::Subject(const suite::Test& test, AgentClient& agent, const Open& open,
                 code::Convention convention, const Machine& machine, os::SharedArena& arena)
    : test_(test),
      arena_(arena),
      convention_(std::move(convention)),
      executor_(agent, open, arena),
      device_bytes_(machine.memory_bytes),
      on_gpu_(machine.is_gpu()),
      times_apart_(on_gpu_ && machine.measures && test.kind == suite::Test::Kind::entry &&
                   !is_whole_program()) {
  const v1::Loaded& loaded = executor_.stream().loaded();
  if (loaded.signatures().empty() ||
      std::cmp_not_equal(loaded.symbols_size(), open.symbols.size())) {
    throw TargetLost("the agent sent no signature");
  }
  refuse_if(adapt(convention_, test, test.function, loaded.signatures(0), Fit::exact));
  refuse_if(misfit_of_symbols(test, loaded));
}

BranchTable Subject::branch_table() const {
  return from_wire(executor_.stream().loaded().branch_table());
}

std::optional<StaggerTable> Subject::stagger_table() const {
  const v1::Loaded& loaded = executor_.stream().loaded();
  if (!loaded.has_stagger_table()) return std::nullopt;
  return from_wire(loaded.stagger_table());
}

std::vector<Run> Subject::runs_for(const plan::Case& planned) const {
  std::vector<Run> runs = {Run{kNan, Run::Placement::front, Run::Schedule::natural},
                           Run{kHuge, Run::Placement::back, Run::Schedule::reversed}};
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
    runs.push_back(Run{kLow.at(parity), Run::Placement::back, Run::Schedule::delayed});
    runs.back().alignment = is_flush_already ? kFullAlignment : flush_alignment_;
  }
  return runs;
}

std::string Subject::no_cupti() const { return executor_.stream().loaded().no_cupti(); }

bool Subject::has_libraries() const { return executor_.stream().loaded().has_libraries(); }

bool Subject::is_whole_program() const { return executor_.stream().loaded().runs_once(); }

Run Subject::timed_run() const {
  Run run = Run{kNan, Run::Placement::front, Run::Schedule::natural};
  if (times_apart_) run.purpose = Run::Purpose::time;
  return run;
}

Job Subject::job_for(const plan::Case& planned, const Tensors& inputs) const {
  std::vector<Run> runs = runs_for(planned);
  for (std::size_t i = 1; i < runs.size(); ++i)
    runs[i].may_repeat = planned.total_bytes >= kWorthSharing;
  return job_with(planned, inputs, runs);
}

Job Subject::job_with(const plan::Case& planned, const Tensors& inputs,
                      const std::vector<Run>& runs) const {
  Job job = make_job(test_, convention_, planned, inputs, runs, arena_);
  refuse_if(overflow_of_symbols(test_, job.transfer->request, executor_.stream().loaded()));
  return job;
}

PacedRun Subject::begin(const plan::Case& planned, const Tensors& inputs, const Run& run) {
  return {executor_, job_with(planned, inputs, {run})};
}

std::future<std::vector<Job>> Subject::submit(std::vector<Job> jobs) {
  return executor_.submit(std::move(jobs));
}

Job Subject::run(const plan::Case& planned, const Tensors& inputs) {
  return executor_.run(job_for(planned, inputs));
}

Job Subject::run(const plan::Case& planned, const Tensors& inputs, const std::vector<Run>& runs) {
  return executor_.run(job_with(planned, inputs, runs));
}

bool Subject::concede_alignment(const Run& failed) {
  if (failed.alignment >= kFullAlignment) return false;
  flush_alignment_ = std::max(
      flush_alignment_, failed.alignment < kVectorAlignment ? kVectorAlignment : kFullAlignment);
  return true;
}

std::optional<Tensors> Subject::evaluate(const plan::Case& planned, const Tensors& inputs,
                                         verdict::Arithmetic /*arithmetic*/) {
  Job job = run(planned, inputs, {runs_for(planned).front()});
  if (job.results[0].certain_fault() != nullptr) return std::nullopt;
  return std::move(job.outputs[0]);
}

}  // namespace sil::target
