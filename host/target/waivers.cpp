#include "host/target/waivers.h"

#include "host/target/run.h"
#include "proto/wire/waivers.h"

namespace sil::target {
namespace {

// A leak is found by the host alone.
v1::Fault::Kind fault_kind_of(FindingKind kind) {
  switch (kind) {
    case FindingKind::race: return v1::Fault::RACE;
    case FindingKind::sync: return v1::Fault::SYNC;
    case FindingKind::uninitialized: return v1::Fault::UNINITIALIZED;
    case FindingKind::out_of_bounds: return v1::Fault::OUT_OF_BOUNDS;
    case FindingKind::input_modified: return v1::Fault::INPUT_MODIFIED;
    default: return v1::Fault::KIND_UNSPECIFIED;
  }
}

void describe_line(const SourceLine& line, v1::SourceLine& told) {
  told.set_file(line.file);
  told.set_line(line.line);
}

v1::Waiver waiver_for_wire(const suite::Waiver& waiver) {
  v1::Waiver told;
  told.set_kind(fault_kind_of(waiver.kind));
  told.set_argument(waiver.argument);
  describe_line(waiver.at, *told.mutable_at());
  return told;
}

}  // namespace

std::optional<unsigned> waiver_of(const Finding& finding, const suite::Test& test) {
  v1::Fault fault;
  fault.set_kind(fault_kind_of(finding.kind));
  fault.set_argument(finding.argument);
  for (const SourceLine& line : finding.lines) describe_line(line, *fault.add_lines());
  for (unsigned i = 0; i < test.waivers.size(); ++i) {
    if (test.waivers[i].kind == finding.kind &&
        wire::covers(waiver_for_wire(test.waivers[i]), fault))
      return i;
  }
  return std::nullopt;
}

void tell_waivers(const suite::Test& test, const v1::Case& request, v1::Run& run) {
  for (const suite::Waiver& waiver : test.waivers) *run.add_waivers() = waiver_for_wire(waiver);
  if (!wire::waives(run, v1::Fault::OUT_OF_BOUNDS) || !run.guard_only().empty()) return;
  for (int i = 0; i < request.arguments_size(); ++i) {
    if (!waiver_of({.kind = FindingKind::out_of_bounds, .argument = request.arguments(i).name()},
                   test))
      run.add_guard_only(i);
  }
  run.add_guard_only(request.arguments_size());
}

void apply_waivers(const v1::Run& run, const v1::RunResult& told, RunResult& result) {
  result.waived.assign(told.waived().begin(), told.waived().end());
  for (int i = told.faults_size(); i-- > 0;) {
    const std::optional<unsigned> waiver = wire::waiver_of(told.faults(i), run);
    if (!waiver) continue;
    result.waived.push_back(*waiver);
    if (told.completed() && !told.worker_lost()) {
      result.faults.erase(result.faults.begin() + i);
    } else {
      result.faults[i].finding.hints.emplace_back(
          "`allow` names it, but the run did not finish, so its outputs can't be judged.");
    }
  }
}

}  // namespace sil::target
