#include "host/report/summary.h"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "host/result/units.h"

namespace sil::report {

std::size_t count_of(const TestResult& test, Verdict verdict) {
  return std::count_if(test.cases.begin(), test.cases.end(),
                       [&](const CaseResult& each) { return each.verdict == verdict; });
}

std::optional<double> worst_ratio_of(const TestResult& test) {
  std::optional<double> worst;
  for (const CaseResult& each : test.cases) {
    if (each.inconclusive || each.verdict == Verdict::skip) continue;
    for (const OutputResult& output : each.outputs)
      worst = std::max(worst.value_or(0), std::isnan(output.ratio) ? INFINITY : output.ratio);
  }
  return worst;
}

std::optional<double> change_of(const CaseResult& result) {
  if (!result.before || result.before->seconds.value_or(0) <= 0 || !result.seconds()) return {};
  return *result.seconds() / *result.before->seconds - 1;
}

std::optional<double> change_of(const TestResult& test) {
  double before = 0;
  double now = 0;
  for (const CaseResult& each : test.cases) {
    if (!change_of(each)) continue;
    before += *each.before->seconds;
    now += *each.seconds();
  }
  return before > 0 ? std::optional(now / before - 1) : std::nullopt;
}

std::string change_text(double change) { return fmt::format("{:+.1f}%", 100 * change); }

std::string totals_text(const RunResult& run, const Style& style) {
  std::vector<std::string> parts;
  for (const Verdict verdict : {Verdict::fail, Verdict::error, Verdict::pass, Verdict::skip}) {
    const std::size_t count =
        std::count_if(run.tests.begin(), run.tests.end(),
                      [&](const TestResult& test) { return test.verdict == verdict; });
    if (count == 0) continue;
    const char* word = verdict == Verdict::fail   ? "failed"
                       : verdict == Verdict::pass ? "passed"
                                                  : "skipped";
    parts.push_back(style.of(verdict, verdict == Verdict::error
                                          ? counted(count, "error")
                                          : fmt::format("{} {}", count, word)));
  }
  if (parts.empty()) return "No test ran.";
  std::size_t cases = 0;
  for (const TestResult& test : run.tests) cases += test.cases.size();
  return fmt::format("{} ({}, seed {}) in {}{}", fmt::join(parts, ", "), counted(cases, "case"),
                     run.seed, duration(run.seconds),
                     run.target.kind == "cpu" ? " on the CPU emulation" : "");
}

std::vector<std::string> remarks_on(const RunResult& run) {
  std::vector<std::string> remarks;
  if (run.shard) {
    remarks.push_back(fmt::format(
        "This is shard {} of {}{}.", run.shard->index, run.shard->count,
        run.complete && run.tests.empty() ? ", and there are fewer tests than shards" : ""));
  }
  std::map<std::string, std::size_t> counts;
  for (const TestResult& test : run.tests) {
    if (!test.ran_on.empty()) ++counts[test.ran_on];
  }
  std::vector<std::string> shares;
  shares.reserve(counts.size());
  for (const auto& [member, count] : counts)
    shares.push_back(fmt::format("{} ran {}", member, counted(count, "test")));
  if (!shares.empty()) remarks.push_back(fmt::format("{}.", fmt::join(shares, ", ")));
  remarks.insert(remarks.end(), run.notes.begin(), run.notes.end());
  return remarks;
}

std::string baseline_text(const RunResult& run) {
  std::size_t all = 0;
  std::size_t compared = 0;
  for (const TestResult& test : run.tests) {
    all += test.cases.size();
    compared += std::count_if(test.cases.begin(), test.cases.end(), [&](const CaseResult& each) {
      return each.before && (each.before->seconds || run.target.kind == "cpu");
    });
  }
  return fmt::format("{} of {} compared{}.", compared, counted(all, "case"),
                     run.target.kind == "cpu" ? "; times on the CPU target are not judged" : "");
}

std::string text_of(const Method& method) {
  if (method.timer == timer::kEmulation) return "on the CPU emulation, so these are not GPU times";
  std::string text = method.timer == timer::kCupti    ? "by CUPTI"
                     : method.timer == timer::kEvents ? "by events behind a blocking kernel"
                                                      : "by the wall clock";
  if (!method.is_sampled()) return text + ", from single calls";
  text += fmt::format(", with a {} L2 cache", method.cache);
  if (method.copy_bytes_per_second)
    text += fmt::format("; a copy moves {}/s", bytes_text(*method.copy_bytes_per_second));
  if (!method.no_cupti.empty()) text += "; no CUPTI: " + method.no_cupti;
  return text;
}

std::vector<const TestResult*> worst_first(const RunResult& run) {
  std::vector<const TestResult*> tests;
  tests.reserve(run.tests.size());
  for (const TestResult& test : run.tests) tests.push_back(&test);
  std::stable_sort(tests.begin(), tests.end(), [](const TestResult* a, const TestResult* b) {
    return a->verdict > b->verdict;
  });
  return tests;
}

}  // namespace sil::report
