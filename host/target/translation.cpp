#include "host/target/translation.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>

#include "common/os/linker_names.h"

namespace sil::target {
namespace {

static_assert(static_cast<int>(Variant::in_long_double) == v1::VARIANT_LONG_DOUBLE &&
              static_cast<int>(Tool::debugger) == v1::TOOL_DEBUGGER &&
              static_cast<int>(Evaluation::Relation::at_least) == v1::Evaluation::AT_LEAST &&
              static_cast<int>(Run::Placement::back) == v1::Run::BACK &&
              static_cast<int>(Run::Schedule::delayed) == v1::Run::DELAYED &&
              static_cast<int>(Stagger::Order::lanes_down) == v1::Stagger::LANES_DOWN &&
              static_cast<int>(Run::Rounding::downward) == v1::Run::DOWNWARD &&
              static_cast<int>(Run::Purpose::trace) == v1::Run::TRACE &&
              static_cast<int>(timing::Activity::Kind::fill) == v1::Timeline::Span::FILL &&
              static_cast<int>(timing::Activity::Direction::to_host) ==
                  v1::Timeline::Span::TO_HOST);

// A fault's kind has the name of its finding: OUT_OF_BOUNDS is "out-of-bounds". One that only a
// newer agent knows must not pass.
FindingKind finding_kind_of(v1::Fault::Kind kind) {
  std::string name = boost::to_lower_copy(v1::Fault::Kind_Name(kind), std::locale::classic());
  std::ranges::replace(name, '_', '-');
  return finding_kind_named(name).value_or(FindingKind::crash);
}

timing::Samples samples_in(const v1::Samples& samples) {
  return {{samples.calls().begin(), samples.calls().end()},
          {samples.kernels().begin(), samples.kernels().end()},
          samples.first_mhz(),
          samples.last_mhz(),
          samples.was_shared(),
          samples.copy_bytes_per_second()};
}

timing::Trace trace_in(const v1::Timeline& timeline) {
  timing::Trace trace{.is_cut = timeline.is_cut(), .multiprocessors = timeline.multiprocessors()};
  for (const v1::Timeline::Span& span : timeline.spans()) {
    trace.spans.push_back({static_cast<timing::Activity::Kind>(span.kind()), span.name(),
                           span.lane(), span.start(), span.end(), span.correlation(), span.bytes(),
                           static_cast<timing::Activity::Direction>(span.direction()),
                           span.host_address(), span.is_pageable(), span.blocks(), span.threads()});
  }
  return trace;
}

}  // namespace

v1::Open to_wire(const Open& open) {
  v1::Open told;
  told.set_build(open.build);
  v1::Selection& selection = *told.mutable_selection();
  selection.set_function(open.function);
  *selection.mutable_init() = {open.init.begin(), open.init.end()};
  *selection.mutable_terminate() = {open.terminate.begin(), open.terminate.end()};
  *selection.mutable_symbols() = {open.symbols.begin(), open.symbols.end()};
  told.set_tool(static_cast<v1::Tool>(open.tool));
  told.set_stop_at(open.stop_at);
  if (open.meter != Open::Meter::none)
    told.mutable_meter()->set_without_cupti(open.meter == Open::Meter::without_cupti);
  told.set_needs_quiet(open.needs_quiet);
  told.set_file_log(open.file_log);
  told.set_is_beside_another(open.is_beside_another);
  return told;
}

v1::Run to_wire(const Run& run) {
  v1::Run told;
  told.set_poison(run.poison);
  told.set_placement(static_cast<v1::Run::Placement>(run.placement));
  told.set_schedule(static_cast<v1::Run::Schedule>(run.schedule));
  told.set_alignment(run.alignment);
  told.mutable_traced_conditions()->Add(run.traced_conditions.begin(), run.traced_conditions.end());
  told.set_variant(static_cast<v1::Variant>(run.variant));
  told.set_rounding(static_cast<v1::Run::Rounding>(run.rounding));
  if (run.guard_only) told.add_guard_only(*run.guard_only);
  told.set_purpose(static_cast<v1::Run::Purpose>(run.purpose));
  told.set_cold_cache(run.cold_cache);
  told.set_may_repeat(run.may_repeat);
  told.mutable_slice_offsets()->Add(run.slice_offsets.begin(), run.slice_offsets.end());
  told.set_resumes(run.resumes);
  told.set_stays_open(run.stays_open);
  told.set_lists_holdings(run.lists_holdings);
  if (run.stagger) {
    told.mutable_stagger()->set_order(static_cast<v1::Stagger::Order>(run.stagger->order));
    told.mutable_stagger()->set_first_point(run.stagger->first_point);
    told.mutable_stagger()->set_end_point(run.stagger->end_point);
  }
  return told;
}

Fault from_wire(const v1::Fault& fault) {
  Finding finding{.kind = finding_kind_of(fault.kind()), .message = fault.message()};
  finding.argument = fault.argument();
  finding.was_killed = fault.was_killed();
  if (fault.has_step()) {
    finding.step = fault.step();
    finding.message += ", at step " + std::to_string(fault.step());
  }
  for (const v1::SourceLine& line : fault.lines())
    finding.lines.push_back({line.file(), line.line()});
  return {std::move(finding), fault.message(), fault.cuda_error(), fault.tentative()};
}

RunResult from_wire(const v1::RunResult& result) {
  RunResult run{.completed = result.completed(),
                .worker_lost = result.worker_lost(),
                .seconds = result.seconds(),
                .step_seconds = {result.step_seconds().begin(), result.step_seconds().end()},
                .printed = result.printed()};
  for (const v1::Fault& fault : result.faults()) run.faults.push_back(from_wire(fault));
  run.unchecked.assign(result.unchecked().begin(), result.unchecked().end());
  for (const std::uint32_t way : result.branches())
    run.branches.push_back({way / 4, (way & 1) != 0, (way & 2) != 0});
  for (const v1::Evaluation& told : result.evaluations()) {
    run.evaluations.push_back(
        {told.condition(), told.thread(), static_cast<Evaluation::Relation>(told.relation()),
         told.is_of_integers(), told.left(), told.right(), told.gap(), told.is_nearest()});
  }
  for (const v1::KernelUse& use : result.kernels()) {
    run.kernels.push_back({{use.name(), use.threads(), use.registers(), use.local_bytes(),
                            use.shared_bytes(), std::round(use.occupancy() * 1e4) / 1e4},
                           use.symbol()});
  }
  for (const v1::FileCoverage& file : result.coverage()) {
    for (const v1::FileCoverage::Line& line : file.lines()) {
      run.coverage.add(file.file(), line.number(),
                       {line.count(), {line.branches().begin(), line.branches().end()}});
    }
  }
  for (const v1::Holding& told : result.holdings()) {
    Holding& holding = run.holdings.emplace_back(
        Holding{told.what(), told.count(), told.bytes(), told.overhead_bytes(), told.has_more()});
    if (told.has_line()) holding.line = {told.line().file(), told.line().line()};
  }
  if (result.has_samples()) run.samples = samples_in(result.samples());
  if (result.has_timeline()) run.trace = trace_in(result.timeline());
  return run;
}

BranchTable from_wire(const v1::BranchTable& told) {
  BranchTable table{
      .unfollowed_files = {told.unfollowed_files().begin(), told.unfollowed_files().end()}};
  for (const v1::BranchTable::Condition& each : told.conditions()) {
    const auto file = static_cast<int>(each.file());
    table.conditions.push_back({file >= 0 && file < told.files_size() ? told.files(file) : "",
                                each.line(),
                                {each.if_true().first(), each.if_true().last()},
                                {each.if_false().first(), each.if_false().last()},
                                each.classifies()});
  }
  return table;
}

StaggerTable from_wire(const v1::StaggerTable& told) {
  const auto stretch_of = [](const v1::StaggerTable::Stretch& each) {
    StaggerTable::Stretch stretch{.is_of_shared_memory = each.is_of_shared_memory(),
                                  .is_elementwise = each.is_elementwise()};
    for (const v1::SourceLine& line : each.writes())
      stretch.writes.push_back({line.file(), line.line()});
    for (const v1::SourceLine& line : each.reads())
      stretch.reads.push_back({line.file(), line.line()});
    return stretch;
  };
  StaggerTable table{.has_float_atomics = told.has_float_atomics()};
  for (const v1::StaggerTable::Point& each : told.points()) {
    StaggerTable::Point& point = table.points.emplace_back();
    point.function = os::plain_name_of(each.function());
    point.is_start = each.is_start();
    if (each.has_line()) point.line = {each.line().file(), each.line().line()};
    if (each.has_of_warps()) point.of_warps = stretch_of(each.of_warps());
    if (each.has_of_lanes()) point.of_lanes = stretch_of(each.of_lanes());
  }
  return table;
}

Conditions from_wire(const v1::Conditions& told) {
  const auto known = [](bool has, double value) {
    return has ? std::optional(value) : std::nullopt;
  };
  Conditions conditions{.model = told.model(),
                        .l4t = told.l4t(),
                        .power_mode = told.power_mode(),
                        .gpu_mhz = known(told.has_gpu_mhz(), told.gpu_mhz()),
                        .gpu_min_mhz = known(told.has_gpu_min_mhz(), told.gpu_min_mhz()),
                        .gpu_max_mhz = known(told.has_gpu_max_mhz(), told.gpu_max_mhz()),
                        .memory_mhz = known(told.has_memory_mhz(), told.memory_mhz()),
                        .cpu_mhz = known(told.has_cpu_mhz(), told.cpu_mhz()),
                        .gpu_celsius = known(told.has_gpu_celsius(), told.gpu_celsius()),
                        .watts = known(told.has_watts(), told.watts()),
                        .watts_limit = known(told.has_watts_limit(), told.watts_limit())};
  for (const v1::Conditions::Rail& rail : told.rails()) {
    conditions.rails.emplace_back(rail.name(), rail.watts());
  }
  conditions.throttled_by.assign(told.throttled_by().begin(), told.throttled_by().end());
  return conditions;
}

}  // namespace sil::target
