#include "host/examine/rig.h"

#include <algorithm>

#include "common/os/large_arrays.h"
#include "host/examine/closed_loop.h"
#include "host/examine/inputs.h"
#include "host/target/errors.h"
#include "host/verdict/shared_probes.h"

namespace sil::examine {
namespace {
using suite::Purpose;

// Small cases share a message; a batch of them still fits the processor's cache.
constexpr std::size_t kMostCasesInBatch = 256;
constexpr std::size_t kCasesWorthAThread = 64;
constexpr std::uint64_t kBatchBytes = std::uint64_t{2} << 20;

// A larger batch waits for the one before it, to bound the memory in use.
constexpr std::uint64_t kOverlapBytes = std::uint64_t{256} << 20;

std::size_t batch_length(std::span<const plan::Case> cases, std::uint64_t most_bytes) {
  std::size_t length = 1;
  std::uint64_t bytes = cases[0].total_bytes;
  while (length < std::min(cases.size(), kMostCasesInBatch) &&
         (bytes += cases[length].total_bytes) <= std::min(kBatchBytes, most_bytes)) {
    ++length;
  }
  return length;
}

}  // namespace

Rig::Rig(const plan::PlannedTest& planned, const Agents& agents, const Opens& opens,
         const target::Machine& machine, os::SharedArena& arena)
    : test_(planned.test), arena_(arena) {
  // The helpers start while the target loads. A mistake in `args` is shown against the code under
  // test first.
  auto helpers_ready = std::async(std::launch::async, [&] {
    helpers_.emplace(test_, opens.helpers, agents.references, arena);
  });
  subject_.emplace(test_, agents.target, opens.code.open, opens.convention, machine, arena);
  if (!planned.is_checked) subject_->turn_checks_off();
  if (opens.twin) load_twin(*opens.twin, agents.target, opens.convention, machine);
  helpers_ready.get();
  screening_.emplace(test_, *helpers_);
  checks_ = checks_for({test_, helpers_->find(Purpose::check), twin_ ? &*twin_ : nullptr});
}

void Rig::load_twin(const target::Built& built, target::AgentClient& agent,
                    const code::Convention& convention, const target::Machine& machine) {
  Twin& twin = twin_.emplace();
  if (built.failure) return;
  target::Open open = built.open;
  open.is_beside_another = true;
  try {
    twin.subject.emplace(test_, agent, open, convention, machine, arena_);
    twin.is_usable = true;
  } catch (const target::TestStopped&) {
    // It may call what only the PTX front end has.
    twin.is_usable = false;
  }
}

target::Subject* Rig::traced() {
  if (!twin_) return &*subject_;
  return twin_->is_usable ? &*twin_->subject : nullptr;
}

void Rig::run(std::span<const plan::Case> cases, const OnCase& on_case) {
  if (test_.has(Purpose::plant)) {
    for (const plan::Case& planned : cases) {
      if (!run_in_loop(planned, on_case)) break;
    }
    return;
  }
  for (bool goes_on = true; goes_on && !cases.empty();) {
    // A corner comes alone, since the time of one step towards it decides on the next.
    const plan::Origin origin = cases[0].origin;
    std::span<const plan::Case> alike = {
        cases.begin(),
        std::ranges::find_if(cases, [&](const plan::Case& each) { return each.origin != origin; })};
    if (origin != plan::Origin::core)
      alike = alike.first(cases[0].is_near_corner() ? 1 : batch_length(alike, overlap_bytes()));
    goes_on = cases[0].is_added() ? run_screened(alike, on_case) : run_overlapping(alike, on_case);
    cases = cases.subspan(alike.size());
  }
}

// A case may take seven times its size, and two must then fit in an arena that a limit has cut.
std::uint64_t Rig::overlap_bytes() const {
  return std::min<std::uint64_t>(kOverlapBytes, arena_.capacity() / 16);
}

bool Rig::run_overlapping(std::span<const plan::Case> cases, const OnCase& on_case) {
  // Other work would count against a deadline.
  const bool overlaps = !test_.deadline;
  std::optional<Batch> running;
  while (running || !cases.empty()) {
    std::optional<Batch> next;
    if (!cases.empty() && (!running || (overlaps && cases[0].total_bytes <= overlap_bytes()))) {
      next = submit(cases.first(batch_length(cases, overlap_bytes())));
      cases = cases.subspan(next->cases.size());
    }
    if (running && !examine(*std::move(running), on_case)) return false;
    running = std::move(next);
  }
  return true;
}

bool Rig::run_screened(std::span<const plan::Case> cases, const OnCase& on_case) {
  std::vector<Screening::Outcome> outcomes;
  std::vector<target::Job> jobs;
  for (const plan::Case& planned : cases) {
    const Screening::Outcome& outcome = outcomes.emplace_back(screening_->screen(planned));
    if (!outcome.omission) jobs.push_back(subject_->job_for(planned, outcome.inputs));
  }
  if (!jobs.empty()) jobs = subject_->submit(std::move(jobs)).get();
  auto job = jobs.begin();
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Screening::Outcome outcome = std::move(outcomes[i]);
    reference::Callee::Pending answer;
    if (outcome.answer) answer = [&] { return *outcome.answer; };
    if (!(outcome.omission ? leave_out(cases[i], *outcome.omission, on_case)
                           : examine(cases[i], std::move(*job++), answer, on_case)))
      return false;
  }
  return true;
}

bool Rig::leave_out(const plan::Case& planned, reference::Omission omission,
                    const OnCase& on_case) {
  const Tensors nothing(test_.arguments.size());
  const verdict::Question question{test_, planned, nothing, {test_, planned, nothing}, *subject_};
  Examination examination(*subject_, question, omission);
  return on_case(examination, examination.result());
}

Tensors Rig::inputs_of(const plan::Case& planned) {
  Tensors inputs = helpers_->inputs_of(planned);
  reference::Callee* plant = helpers_->find(Purpose::plant);
  return plant == nullptr ? inputs
                          : close_loop(test_, planned, inputs, *plant, *subject_, arena_).inputs;
}

Rig::Batch Rig::submit(std::span<const plan::Case> cases) {
  std::vector<Tensors> inputs(cases.size());
  std::vector<target::Job> jobs(cases.size());
  const auto make_jobs = [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i)
      jobs[i] = subject_->job_for(cases[i], inputs[i] = helpers_->inputs_of(cases[i]));
  };
  // `prepare` takes one case at a time.
  const std::size_t share = test_.has(Purpose::prepare) ? cases.size() : kCasesWorthAThread;
  std::vector<std::future<void>> others;
  for (std::size_t first = share; first < cases.size(); first += share) {
    others.push_back(
        std::async(std::launch::async, make_jobs, first, std::min(first + share, cases.size())));
  }
  make_jobs(0, std::min(share, cases.size()));
  for (std::future<void>& other : others) other.get();
  Batch batch{cases, {}, std::vector<reference::Callee::Pending>(cases.size())};
  if (reference::Callee* reference = helpers_->find(Purpose::reference))
    batch.on_reference = reference->start(cases, inputs);
  batch.on_target = subject_->submit(std::move(jobs));
  // Only a case that needs a second look reads them again.
  for (const Tensor& input : inputs[0]) {
    if (input) os::let_go_of(input.bytes());
  }
  return batch;
}

bool Rig::examine(Batch batch, const OnCase& on_case) {
  std::vector<target::Job> jobs = batch.on_target.get();
  for (std::size_t i = 0; i < batch.cases.size(); ++i) {
    if (!examine(batch.cases[i], std::move(jobs[i]), std::exchange(batch.on_reference[i], {}),
                 on_case))
      return false;
  }
  return true;
}

bool Rig::run_in_loop(const plan::Case& planned, const OnCase& on_case) {
  reference::Callee* reference = helpers_->find(Purpose::reference);
  Loop loop = close_loop(test_, planned, helpers_->inputs_of(planned),
                         *helpers_->find(Purpose::plant), *subject_, arena_);
  plan::Case so_far = planned;
  reference::Callee::Pending answer;
  if (reference != nullptr) answer = [&] { return reference->call(so_far, loop.inputs); };
  if (!loop.plant_failure) {
    // Inputs that the plant never made are not for the reference to answer for.
    if (!loop.job.has_completed(0)) answer = {};
    return examine(planned, std::move(loop.job), answer, on_case);
  }
  // The code may have driven the plant to its failure, and is then the one at fault.
  so_far.steps = plan::Steps(loop.steps_made);
  for (std::size_t i = 0; i < loop.inputs.size(); ++i) {
    Tensor& input = loop.inputs[i];
    if (test_.arguments[i].role == suite::Role::in)
      input = input.slice(0, input.count() / planned.steps.count() * loop.steps_made);
  }
  bool has_failed = false;
  if (loop.steps_made > 0) {
    examine(so_far, subject_->job_for(so_far, loop.inputs), answer,
            [&](Examination& examination, CaseResult result) {
              has_failed = result.verdict == Verdict::fail;
              return has_failed && on_case(examination, std::move(result));
            });
  }
  if (!has_failed) throw target::TestStopped(*loop.plant_failure);
  return false;
}

bool Rig::examine(const plan::Case& planned, target::Job job,
                  const reference::Callee::Pending& answer, const OnCase& on_case) {
  const reference::Callee::Answer wanted =
      answer ? answer() : reference::Callee::Answer{expected_values(test_, planned, arena_)};
  verdict::Model* model = &*subject_;
  std::optional<verdict::SharedProbes> shared;
  if (answer) model = helpers_->find(Purpose::reference);
  if (answer &&
      std::ranges::count_if(test_.arguments, suite::is_output, &suite::Argument::role) > 1)
    model = &shared.emplace(*model);
  const verdict::Question question{
      test_, planned, job.inputs, helpers_->arrange(planned, wanted.outputs), *model, &experience_};
  const bool has_outputs =
      !job.results.empty() && job.has_completed(0) && job.results[0].faults.empty();
  const Tensors got = has_outputs ? job.outputs[0] : Tensors();
  Examination examination(*subject_, question, std::move(job));
  try {
    if (has_outputs) helpers_->require_told_sizes(planned, wanted.outputs, got);
    examination.apply(checks_);
    if (answer && examination.doubts_want()) helpers_->audit(question);
  } catch (const target::TestStopped& stopped) {
    if (!screening_->excuses(planned, stopped.finding)) throw;
    return leave_out(planned, reference::Omission::unanswered, on_case);
  }
  CaseResult result = examination.result();
  if (answer) result.reference_seconds = wanted.seconds;
  screening_->note_times(planned, result.target_seconds.value_or(0), wanted.seconds);
  return on_case(examination, std::move(result));
}

}  // namespace sil::examine
