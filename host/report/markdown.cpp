#include "host/report/markdown.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "host/report/summary.h"
#include "host/report/timing_table.h"

namespace sil::report {
namespace {

constexpr std::size_t kMostItems = 20;
constexpr std::size_t kLongestMessage = 300;
constexpr std::size_t kMostBytes = 60'000;

// Only a longer run of backticks than any within ends it.
std::string code(std::string_view text) {
  const std::string shown = shortened(printable(text), kLongestMessage);
  std::string fence = "`";
  while (shown.find(fence) != std::string::npos) fence += '`';
  const char* gap = fence.size() > 1 || shown.empty() ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", fence, gap, shown);
}

// Dialects differ on how a bar is escaped in code.
std::string cell(const std::string& text) {
  return code(boost::replace_all_copy(text, "|", "\\x7c"));
}

std::string capped_section(const std::string& head, const std::vector<std::string>& items) {
  if (items.empty()) return "";
  std::string text = "\n" + head;
  for (std::size_t i = 0; i < std::min(items.size(), kMostItems); ++i) text += items[i];
  if (items.size() > kMostItems)
    text += fmt::format("\n... and {} more\n", items.size() - kMostItems);
  return text;
}

std::string problem_of(const TestResult& test) {
  std::string item = fmt::format("- **{}** {} in {}\n", name_of(test.verdict), code(test.name),
                                 code(fmt::format("{}:{}", test.suite, test.line)));
  if (!test.findings.empty()) {
    const Finding& first = test.findings[0];
    item += fmt::format("  - {}: {}\n", name_of(first.kind),
                        code(first.message.substr(0, first.message.find('\n'))));
  }
  if (!test.repeat.empty()) item += fmt::format("  - repeat: {}\n", code(test.repeat));
  return item;
}

// Of its slowest case.
std::optional<std::string> times_of(const TestResult& test) {
  const CaseResult* slowest = nullptr;
  for (const CaseResult& each : test.cases) {
    if (each.sampled && (slowest == nullptr || each.seconds() > slowest->seconds()))
      slowest = &each;
  }
  if (slowest == nullptr) return std::nullopt;
  TimingRow row = timing_row(test, *slowest);
  row[0] = cell(row[0]);
  const std::string flags = fmt::format("{}", fmt::join(slowest->sampled->flags, ", "));
  return fmt::format("| {} | {} | {} | {} |\n", cell(test.name), fmt::join(row, " | "),
                     cell(test.method.timer + " " + test.method.cache),
                     flags.empty() ? "" : cell(flags));
}

std::string markdown_of(const RunResult& run) {
  const TargetInfo& target = run.target;
  std::string text = fmt::format("### silpil: {}{}\n\n", run.complete ? "" : "incomplete, ",
                                 totals_text(run, Style(false)));
  if (!target.kind.empty()) {
    text += fmt::format("- Target: {}{}\n", code(target.name + " (" + target.architecture + ")"),
                        target.board.empty() ? "" : ", board " + code(target.board));
  }
  if (target.kind == "cpu") text += "- Times on the CPU emulation are not GPU times.\n";
  if (!run.baseline.empty())
    text += fmt::format("- Baseline {}: {}\n", code(run.baseline), baseline_text(run));
  for (const std::string& remark : remarks_on(run)) text += fmt::format("- {}\n", code(remark));
  if (!run.complete) text += fmt::format("- **The run is incomplete:** {}\n", code(run.problem));

  std::vector<std::string> problems;
  std::vector<std::string> notes;
  std::vector<std::string> times;
  for (const TestResult* test : worst_first(run)) {
    if (test->verdict != Verdict::pass) problems.push_back(problem_of(*test));
    const auto note = [&](const std::string& what) {
      notes.push_back(fmt::format("- {}: {}\n", code(test->name), code(what)));
    };
    for (const std::string& each : test->notes) note(each);
    if (test->timeline && !test->timeline->bottlenecks.empty())
      note(test->timeline->bottlenecks[0].message);
    if (auto row = times_of(*test)) times.push_back(*std::move(row));
  }
  return text + capped_section("#### Not passed\n\n", problems) +
         capped_section("#### Notes\n\n", notes) +
         capped_section(
             fmt::format("#### Times of the slowest cases\n\n| test | {} | method | flags |\n"
                         "|---|---|--:|--:|--:|--:|--:|--:|--:|---|---|\n",
                         fmt::join(kTimingHeadings, " | ")),
             times);
}

}  // namespace

std::string to_markdown(std::span<const RunResult> runs) {
  std::string text;
  for (const RunResult& run : runs) {
    std::string part = markdown_of(run);
    if (const std::size_t room = kMostBytes / runs.size(); part.size() > room)
      part = part.substr(0, part.rfind('\n', room) + 1) + "\n... and more\n";
    text += (text.empty() ? "" : "\n") + part;
  }
  return text;
}

}  // namespace sil::report
