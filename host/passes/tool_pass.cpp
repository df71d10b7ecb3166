#include "host/passes/tool_pass.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "host/target/errors.h"
#include "host/target/signature.h"
#include "proto/wire/tools.h"

namespace sil::passes {
namespace {

// Sanitizers slow code down a hundredfold, and small cases show what large ones would.
constexpr std::uint64_t kLargestSanitized = std::uint64_t{1} << 20;
constexpr std::size_t kMostSanitized = 64;

constexpr std::size_t kMostInCoverageBatch = 1024;
constexpr std::uint64_t kCoverageBatchBytes = std::uint64_t{64} << 20;

// Of `timeout`, under a tool.
constexpr unsigned kPatience = 20;

// Whether a sanitizer says so, rather than the worker.
bool is_finding_of(v1::Tool tool, const v1::Fault& fault) {
  return fault.message().starts_with(wire::name_of(tool) + std::string(": "));
}

bool has_findings(v1::Tool tool, const std::vector<v1::RunResult>& results) {
  return !results.back().faults().empty() && is_finding_of(tool, results.back().faults(0));
}

// Spread evenly over the small ones, else the smallest that has data.
std::vector<const plan::Case*> sample_small(const std::vector<const plan::Case*>& cases) {
  std::vector<const plan::Case*> small;
  const plan::Case* least_large = nullptr;
  for (const plan::Case* planned : cases) {
    if (planned->total_bytes <= kLargestSanitized) {
      small.push_back(planned);
    } else if (least_large == nullptr || planned->total_bytes < least_large->total_bytes) {
      least_large = planned;
    }
  }
  std::vector<const plan::Case*> sample;
  const std::size_t count = std::min(small.size(), kMostSanitized);
  sample.reserve(count);
  for (std::size_t i = 0; i < count; ++i) sample.push_back(small[i * small.size() / count]);
  const auto has_data = [](const plan::Case* planned) { return planned->total_bytes > 0; };
  if (least_large != nullptr && std::none_of(sample.begin(), sample.end(), has_data)) {
    sample.push_back(least_large);
  }
  return sample;
}

}  // namespace

void ToolPass::sanitize(v1::Open open, std::span<const plan::Case> cases) {
  Cases passed;
  Cases failed;
  for (const plan::Case* planned : worth_running(cases)) {
    (has_failed(*planned) ? failed : passed).push_back(planned);
  }
  const Cases sample = sample_small(passed);
  if (sample.size() < passed.size()) {
    result_.notes.push_back(fmt::format("The sanitizers saw {} of {} cases.",
                                        sample.size() + failed.size(), cases.size()));
  }
  for (const v1::Tool tool : wire::kSanitizers) {
    open.set_tool(tool);
    sanitize_batch(open, failed);
    sanitize_batch(open, sample);
  }
}

// A sanitizer's log is whole only once its worker has ended, so it speaks for a batch. The case is
// then found by halving.
void ToolPass::sanitize_batch(const v1::Open& open, Cases cases) {
  std::vector<v1::RunResult> results;
  while (!cases.empty()) {
    results = run(open, cases);
    if (has_findings(open.tool(), results)) break;
    check_finished(open.tool(), cases, results);
    cases.erase(cases.begin(), cases.begin() + static_cast<std::ptrdiff_t>(results.size()));
  }
  if (cases.empty()) return;
  // A worker that a tool has stopped was in the guilty case.
  std::size_t innocent = results.back().worker_lost() ? results.size() - 1 : 0;
  std::size_t guilty = results.size();
  while (guilty - innocent > 1) {
    const std::size_t middle = innocent == 0 ? 1 : (innocent + guilty) / 2;
    auto again = run(open, {cases.begin(), cases.begin() + static_cast<std::ptrdiff_t>(middle)});
    if (has_findings(open.tool(), again)) {
      guilty = middle;
      results = std::move(again);
    } else {
      innocent = middle;
    }
  }
  for (const v1::Fault& fault : results.back().faults()) report(fault, *cases[guilty - 1]);
}

Coverage ToolPass::measure_coverage(v1::Open open, std::span<const plan::Case> cases) {
  open.set_tool(v1::TOOL_COVERAGE);
  Coverage coverage;
  const Cases all = worth_running(cases);
  for (std::size_t done = 0; done < all.size();) {
    Cases batch;
    for (std::uint64_t bytes = 0; done + batch.size() < all.size();) {
      bytes += all[done + batch.size()]->total_bytes;
      if (!batch.empty() && (bytes > kCoverageBatchBytes || batch.size() == kMostInCoverageBatch)) {
        break;
      }
      batch.push_back(all[done + batch.size()]);
    }
    const std::vector<v1::RunResult> results = run(open, batch);
    check_finished(open.tool(), batch, results);
    for (const v1::FileCoverage& file : results.back().coverage()) {
      for (const v1::FileCoverage::Line& line : file.lines()) {
        coverage.add(file.file(), line.number(),
                     {line.count(), {line.branches().begin(), line.branches().end()}});
      }
    }
    done += results.size();
  }
  return coverage;
}

void ToolPass::debug(v1::Open open, const plan::Case& planned) {
  open.set_tool(v1::TOOL_DEBUGGER);
  open.set_stop_at(test_.function);
  // The user may change values or leave early, so what comes of it is no evidence.
  run(open, {&planned});
}

ToolPass::Cases ToolPass::worth_running(std::span<const plan::Case> cases) const {
  std::set<std::string_view> ids;
  for (const CaseResult& judged : result_.cases) ids.insert(judged.id);
  for (const Finding& finding : result_.findings) {
    if (finding.kind == FindingKind::timeout) ids.erase(finding.case_id);
  }
  Cases chosen;
  for (const plan::Case& planned : cases) {
    if (ids.contains(planned.id)) chosen.push_back(&planned);
  }
  return chosen;
}

bool ToolPass::has_failed(const plan::Case& planned) const {
  return std::any_of(result_.findings.begin(), result_.findings.end(),
                     [&](const Finding& finding) { return finding.case_id == planned.id; });
}

std::vector<v1::RunResult> ToolPass::run(const v1::Open& open, const Cases& cases) {
  v1::Run conditions;
  conditions.set_poison(0xFF);
  conditions.set_placement(v1::Run::BACK);
  const std::vector<Tensors> inputs = code_.inputs_of(cases);
  target::Executor executor(code_.agent, open, arena_);
  code::Convention convention = code_.convention;
  // It has fitted without the tool.
  static_cast<void>(target::adapt(convention, test_, test_.function,
                                  executor.loaded().signatures().at(0), target::Fit::exact));
  std::vector<target::Job> jobs;
  for (const plan::Case* planned : cases) {
    jobs.push_back(
        target::make_job(test_, convention, *planned, inputs[jobs.size()], {conditions}, arena_));
    jobs.back().request.set_timeout_ms(jobs.back().request.timeout_ms() * kPatience);
  }
  std::vector<v1::RunResult> results;
  for (target::Job& job : executor.submit(std::move(jobs)).get()) {
    if (!job.results.empty()) results.push_back(std::move(job.results[0]));
  }
  return results;
}

void ToolPass::check_finished(v1::Tool tool, const Cases& cases,
                              const std::vector<v1::RunResult>& results) const {
  for (std::size_t i = 0; i < results.size(); ++i) {
    for (const v1::Fault& fault : results[i].faults()) {
      if (fault.tentative()) continue;
      if (fault.kind() == v1::Fault::TOOL_ERROR) {
        throw target::TestStopped(target::finding_from(fault));
      }
      // A worker that is killed takes the tool's account of the whole batch with it.
      const bool was_killed = fault.kind() == v1::Fault::TIMEOUT;
      if (has_failed(*cases[i]) && !was_killed) continue;
      // A build for coverage hides some accesses from the CPU target's checks, which misleads them.
      if (tool == v1::TOOL_COVERAGE && results[i].completed()) continue;
      throw target::TestStopped({.kind = FindingKind::tool_error,
                                 .message = fmt::format("it failed only under {}: {}",
                                                        wire::name_of(tool), fault.message()),
                                 .case_id = cases[i]->id});
    }
  }
}

void ToolPass::report(const v1::Fault& fault, const plan::Case& planned) {
  Finding finding = target::finding_from(fault);
  finding.case_id = planned.id;
  // The sanitizer names files without their folders, and CUDA's own too.
  std::vector<SourceLine> lines;
  std::error_code gone;
  for (const SourceLine& line : finding.lines) {
    for (const std::filesystem::path& file : code_.files) {
      const auto is_same = [&](const SourceLine& known) {
        return std::filesystem::equivalent(known.file, file, gone) && known.line == line.line;
      };
      if (file.filename() == std::filesystem::path(line.file).filename() &&
          std::none_of(lines.begin(), lines.end(), is_same)) {
        lines.push_back({std::filesystem::weakly_canonical(file, gone), line.line});
      }
    }
  }
  finding.lines = std::move(lines);
  // One of each kind from each tool is enough for a test.
  for (const Finding& known : result_.findings) {
    const auto source_of = [](const Finding& of) {
      return of.message.substr(0, of.message.find(':'));
    };
    if (known.kind == finding.kind && source_of(known) == source_of(finding)) return;
  }
  for (CaseResult& judged : result_.cases) {
    if (judged.id == planned.id) judged.verdict = Verdict::fail;
  }
  result_.verdict = Verdict::fail;
  result_.findings.push_back(std::move(finding));
}

}  // namespace sil::passes
