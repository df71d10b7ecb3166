#include "host/passes/tool_pass.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "host/target/errors.h"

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
bool is_finding_of(target::Tool tool, const target::Fault& fault) {
  return fault.cause.starts_with(target::name_of(tool) + std::string(": "));
}

bool has_findings(target::Tool tool, const std::vector<target::RunResult>& results) {
  return !results.back().faults.empty() && is_finding_of(tool, results.back().faults[0]);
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

void ToolPass::sanitize(target::Open open, std::span<const plan::Case> cases) {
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
  for (const target::Tool tool : target::kSanitizers) {
    open.tool = tool;
    sanitize_batch(open, failed);
    sanitize_batch(open, sample);
  }
}

// A sanitizer's log is whole only once its worker has ended, so it speaks for a batch. The case is
// then found by halving.
void ToolPass::sanitize_batch(const target::Open& open, Cases cases) {
  std::vector<target::RunResult> results;
  while (!cases.empty()) {
    results = run(open, cases);
    if (has_findings(open.tool, results)) break;
    check_finished(open.tool, cases, results);
    cases.erase(cases.begin(), cases.begin() + static_cast<std::ptrdiff_t>(results.size()));
  }
  if (cases.empty()) return;
  // A worker that a tool has stopped was in the guilty case.
  std::size_t innocent = results.back().worker_lost ? results.size() - 1 : 0;
  std::size_t guilty = results.size();
  while (guilty - innocent > 1) {
    const std::size_t middle = innocent == 0 ? 1 : (innocent + guilty) / 2;
    auto again = run(open, {cases.begin(), cases.begin() + static_cast<std::ptrdiff_t>(middle)});
    if (has_findings(open.tool, again)) {
      guilty = middle;
      results = std::move(again);
    } else {
      innocent = middle;
    }
  }
  for (const target::Fault& fault : results.back().faults) report(fault, *cases[guilty - 1]);
}

Coverage ToolPass::measure_coverage(target::Open open, std::span<const plan::Case> cases) {
  open.tool = target::Tool::coverage;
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
    const std::vector<target::RunResult> results = run(open, batch);
    check_finished(open.tool, batch, results);
    for (const target::RunResult& each : results) coverage.add(each.coverage);
    done += results.size();
  }
  return coverage;
}

void ToolPass::debug(target::Open open, const plan::Case& planned) {
  open.tool = target::Tool::debugger;
  open.stop_at = test_.function;
  // The user may change values or leave early, so what comes of it is no evidence.
  run(open, {&planned});
}

ToolPass::Cases ToolPass::worth_running(std::span<const plan::Case> cases) const {
  std::set<std::string_view> ids;
  for (const CaseResult& judged : result_.cases) {
    // One that was left out may have inputs that the code need not survive.
    if (!judged.inconclusive || !judged.outputs.empty()) ids.insert(judged.id);
  }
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

std::vector<target::RunResult> ToolPass::run(const target::Open& open, const Cases& cases) {
  const target::Run conditions{.placement = target::Run::Placement::back};
  const std::vector<Tensors> inputs = code_.inputs_of(cases);
  target::Subject subject(test_, code_.agent, open, code_.convention, code_.machine, arena_);
  std::vector<target::Job> jobs;
  for (const plan::Case* planned : cases) {
    jobs.push_back(subject.job_with(*planned, inputs[jobs.size()], {conditions}));
    jobs.back().timeout *= kPatience;
  }
  std::vector<target::RunResult> results;
  for (target::Job& job : subject.submit(std::move(jobs)).get()) {
    if (!job.results.empty()) results.push_back(std::move(job.results[0]));
  }
  return results;
}

void ToolPass::check_finished(target::Tool tool, const Cases& cases,
                              const std::vector<target::RunResult>& results) const {
  for (std::size_t i = 0; i < results.size(); ++i) {
    for (const target::Fault& fault : results[i].faults) {
      if (fault.is_tentative) continue;
      if (fault.finding.kind == FindingKind::tool_error) {
        throw target::TestStopped(fault.finding);
      }
      // A worker that is killed takes the tool's account of the whole batch with it.
      const bool was_killed = fault.finding.kind == FindingKind::timeout;
      if (has_failed(*cases[i]) && !was_killed) continue;
      throw target::TestStopped({.kind = FindingKind::tool_error,
                                 .message = fmt::format("it failed only under {}: {}",
                                                        target::name_of(tool), fault.cause),
                                 .case_id = cases[i]->id});
    }
  }
}

void ToolPass::report(const target::Fault& fault, const plan::Case& planned) {
  Finding finding = fault.finding;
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
