#include "host/explain/diagnosis.h"

#include <fmt/core.h>

namespace sil::explain {
namespace {

constexpr unsigned kIllegalAddress = 700;
constexpr unsigned kMisalignedAddress = 716;
constexpr unsigned kUnspecifiedFailure = 719;

// Two runs that are each within the allowance are within twice it of each other.
constexpr double kTwiceTheAllowance = 2;

bool meets_illegal_address(const target::RunResult& result) {
  return std::any_of(result.faults.begin(), result.faults.end(), is_illegal_address);
}

}  // namespace

bool is_illegal_address(const target::Fault& fault) {
  return fault.cuda_error == kIllegalAddress || is_unspecified_failure(fault);
}

bool is_misaligned(const target::Fault& fault) { return fault.cuda_error == kMisalignedAddress; }

bool is_unspecified_failure(const target::Fault& fault) {
  return fault.cuda_error == kUnspecifiedFailure;
}

target::Run without_guard_pages(const target::Job& job, std::size_t run) {
  target::Run unguarded = job.runs[run];
  unguarded.guard_only = job.parameter_count() + 1;
  return unguarded;
}

std::optional<Finding> locate_illegal_address(target::Subject& subject,
                                              const verdict::Question& question,
                                              const target::Job& job, std::size_t run) {
  const auto guarding = [&](unsigned parameter) {
    target::Run guarded = job.runs[run];
    guarded.guard_only = parameter;
    return subject.run(question.planned, question.inputs, {guarded}).results[0];
  };
  const target::RunResult unguarded =
      subject.run(question.planned, question.inputs, {without_guard_pages(job, run)}).results[0];
  if (!unguarded.completed) return std::nullopt;
  for (const target::Fault& fault : unguarded.faults) {
    if (fault.finding.kind == FindingKind::out_of_bounds) return fault.finding;
  }

  // No canary was touched, so it is a read.
  const char* where = job.runs[run].placement == target::Run::Placement::front ? "before the start"
                                                                               : "past the end";
  for (const target::Job::DeviceArray& array : job.device_arrays()) {
    if (!meets_illegal_address(guarding(array.parameter))) continue;
    return Finding{.kind = FindingKind::out_of_bounds,
                   .message = fmt::format("read {} of {}, which has {} elements", where, array.name,
                                          array.elements),
                   .argument = array.name};
  }
  if (question.test.kind == suite::Test::Kind::entry &&
      meets_illegal_address(guarding(job.parameter_count()))) {
    return Finding{
        .kind = FindingKind::out_of_bounds,
        .message = fmt::format("read {} of a buffer that it got from cudaMalloc", where)};
  }
  return std::nullopt;
}

Finding explain_disagreement(target::Subject& subject, const verdict::Question& question,
                             const verdict::OutputJudge& judge, std::size_t output,
                             const target::Job& job, std::size_t other) {
  const target::Run& first = job.runs[0];
  const target::Run& second = job.runs[other];
  std::vector<target::Run> runs = {first, second, first, second, first};
  runs.back().poison = second.poison;
  const target::Job again = subject.run(question.planned, question.inputs, runs);
  const auto repeats = [&](std::size_t run, std::size_t original) {
    if (!again.has_completed(run)) return false;
    try {
      return !judge.disagree(question.arrangement.arranged(again.outputs[run], output),
                             question.arrangement.arranged(job.outputs[original], output),
                             kTwiceTheAllowance);
    } catch (const verdict::BadExtent&) {
      return false;
    }
  };

  const std::string& name = judge.indexing().name();
  if (!repeats(0, 0) || !repeats(1, other) || !repeats(2, 0) || !repeats(3, other)) {
    return {.kind = FindingKind::nondeterministic,
            .message = fmt::format("{} changes from run to run, with the same inputs", name),
            .argument = name,
            .hints = {"Look for a race, or for state that one call leaves for the next."}};
  }
  if (!repeats(4, 0)) {
    Finding unset{
        .kind = FindingKind::uninitialized,
        .message = fmt::format("{} depends on memory that was never written", name),
        .argument = name,
        .hints = {"Shared memory, `out` and `scratch` arrays and new allocations start with "
                  "leftovers. An array that is added to must be `inout`, with `const(0)`."}};
    if (std::ranges::count(question.test.declared, suite::Role::stream, &suite::Declared::role) > 0)
      unset.hints.insert(
          unset.hints.begin(),
          "Work on another stream than the given one may run before its inputs are made.");
    return unset;
  }
  const bool has_streams = question.test.kind == suite::Test::Kind::entry;
  Finding race{.kind = FindingKind::race,
               .message = fmt::format("{} depends on the order in which {} run", name,
                                      has_streams ? "streams, threads and the host" : "threads"),
               .argument = name,
               .hints = {has_streams ? "Look for a missing wait for a stream or an event, or a "
                                       "missing barrier."
                                     : "Look for a missing barrier or atomic."}};
  if (std::ranges::count(question.test.declared, suite::Role::stream, &suite::Declared::role) > 0) {
    race.hints.emplace_back(
        "The given stream is non-blocking, and the inputs are made on it. Work on any other "
        "stream, such as the default one, must first wait for it.");
  }
  return race;
}

}  // namespace sil::explain
