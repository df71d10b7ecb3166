#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/report/text.h"

// The figures and phrases that sum up a test or a run, in every report.
namespace sil::report {

std::size_t count_of(const TestResult& test, Verdict verdict);

// The worst error over its allowance, among the cases that are evidence.
std::optional<double> worst_ratio_of(const TestResult& test);

// How much longer than in the baseline, as a share. Of a test, its common cases together.
std::optional<double> change_of(const CaseResult& result);
std::optional<double> change_of(const TestResult& test);
// "+3.1%".
std::string change_text(double change);

// "1 failed, 2 passed (40 cases, seed 0) in 1.2 s", or "No test ran."
std::string totals_text(const RunResult& run, const Style& style);

// Which shard it is, who shared it, and its notes: a sentence each. Not yet printable.
std::vector<std::string> remarks_on(const RunResult& run);

// How many cases were held against the baseline, if there is one. Its file is not named.
std::string baseline_text(const RunResult& run);

// "by CUPTI, with a warm L2 cache". Not yet printable.
std::string text_of(const Method& method);

// Errors and failures first, and otherwise in the order of the run.
std::vector<const TestResult*> worst_first(const RunResult& run);

}  // namespace sil::report
