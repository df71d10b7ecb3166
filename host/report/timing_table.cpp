#include "host/report/timing_table.h"

#include <fmt/format.h>

#include "host/report/summary.h"
#include "host/result/units.h"

namespace sil::report {
namespace {

constexpr std::size_t kMostRows = 60;
constexpr std::size_t kMostKernels = 8;
constexpr std::size_t kLongestName = 60;

// Its id, and the parameters that tell it from the test's others.
std::string label_of(const TestResult& test, const CaseResult& result) {
  std::string label = printable(result.id);
  for (std::size_t i = 0; i < result.params.size(); ++i) {
    const auto differs = [&](const CaseResult& other) {
      return i < other.params.size() && other.params[i] != result.params[i];
    };
    if (std::any_of(test.cases.begin(), test.cases.end(), differs))
      label += fmt::format(" {}={}", printable(result.params[i].first),
                           text_of(result.params[i].second));
  }
  return shortened(label, kLongestName);
}

std::string bandwidth_of(const TestResult& test, const CaseResult& result) {
  const double seconds = result.sampled->call.median;
  const double copy = test.method.copy_bytes_per_second.value_or(0);
  if (copy <= 0 || seconds <= 0) return "";
  return fmt::format("{}/s {:>3.0f}%", bytes_text(result.bytes / seconds),
                     100 * result.bytes / seconds / copy);
}

std::vector<std::string> table_of(const TestResult& test, const Style& style) {
  std::vector<const CaseResult*> cases;
  for (const CaseResult& each : test.cases) {
    if (each.sampled) cases.push_back(&each);
  }
  if (cases.empty()) return {};
  // Cases grow, and the large ones matter.
  const std::size_t skipped = cases.size() - std::min(cases.size(), kMostRows);
  cases.erase(cases.begin(), cases.begin() + skipped);
  std::vector<TimingRow> rows = {kTimingHeadings};
  std::array<std::size_t, std::tuple_size_v<TimingRow>> widths{};
  for (const CaseResult* each : cases) {
    const TimingRow& row = rows.emplace_back(timing_row(test, *each));
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!row[i].empty()) widths[i] = std::max({widths[i], width_of(row[i]), rows[0][i].size()});
    }
  }
  std::vector<std::string> lines;
  for (const TimingRow& row : rows) {
    std::string line = padded(row[0], widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i) {
      if (widths[i] > 0) line += fmt::format("  {:>{}}", row[i], widths[i]);
    }
    if (lines.empty()) {
      line = style.dim(line);
    } else if (const auto& flags = cases[lines.size() - 1]->sampled->flags; !flags.empty()) {
      line += "  " + style.of(Verdict::skip, printable(fmt::format("{}", fmt::join(flags, ", "))));
    }
    lines.push_back(line);
  }
  if (skipped > 0) lines.insert(lines.begin() + 1, "... " + counted(skipped, "earlier case"));
  return lines;
}

}  // namespace

TimingRow timing_row(const TestResult& test, const CaseResult& result) {
  const Estimate& call = result.sampled->call;
  const std::optional<double> change = change_of(result);
  return {label_of(test, result),
          time_text(call.median),
          fmt::format("{:.1f}%", call.median > 0 ? 100 * call.spread / call.median : 0),
          time_text(call.p99),
          time_text(call.worst),
          bandwidth_of(test, result),
          result.sampled->kernels ? time_text(result.sampled->kernels->median) : "",
          change ? change_text(*change) : ""};
}

std::vector<std::string> timing_lines(const TestResult& test, const Style& style) {
  std::vector<std::string> lines = table_of(test, style);
  if (lines.empty() && !test.timeline) return lines;
  const auto add = [&](std::string_view label, const std::string& text) {
    lines.push_back(fmt::format("  {}{}", style.dim(padded(label, 9)), printable(text)));
  };
  if (!lines.empty()) add("timed", text_of(test.method));
  for (std::size_t i = 0; i < std::min(test.kernels.size(), kMostKernels); ++i) {
    const KernelUse& kernel = test.kernels[i];
    const unsigned spilled = kernel.spilled_bytes.value_or(0);
    add("kernel", fmt::format("{}: {}, {} registers, {}{} local, {} shared, {:.0f}% occupancy",
                              shortened(printable(kernel.name), kLongestName),
                              counted(kernel.threads, "thread"), kernel.registers,
                              spilled > 0 ? bytes_text(spilled) + " spilled, " : "",
                              bytes_text(kernel.local_bytes), bytes_text(kernel.shared_bytes),
                              100 * kernel.occupancy));
  }
  if (!test.timeline) return lines;
  add("traced",
      fmt::format("case {}{}", test.timeline->case_id,
                  test.timeline->bottlenecks.empty() ? ", with no evident bottleneck" : ""));
  for (const Timeline::Bottleneck& bottleneck : test.timeline->bottlenecks)
    add("slow", bottleneck.message);
  return lines;
}

}  // namespace sil::report
