#include "host/report/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "host/report/summary.h"

namespace sil::report {
namespace {

constexpr std::size_t kMostCasesNamed = 3;

template <class T>
using Both = std::array<T, 2>;
// Either may be null.
using TestPair = Both<const TestResult*>;
using CasePair = Both<const CaseResult*>;
using Row = std::array<std::string, 8>;

std::size_t count_named(const RunResult& run, const std::string& name) {
  return std::count_if(run.tests.begin(), run.tests.end(),
                       [&](const TestResult& test) { return test.name == name; });
}

// Runs from different folders spell a suite differently, so a name that is unique is enough.
std::vector<TestPair> pair_tests(const RunResult& first, const RunResult& second) {
  std::vector<TestPair> pairs;
  std::set<const TestResult*> taken;
  for (const TestResult& test : first.tests) {
    const bool is_unique =
        count_named(first, test.name) == 1 && count_named(second, test.name) == 1;
    const auto other =
        std::find_if(second.tests.begin(), second.tests.end(), [&](const auto& each) {
          return each.name == test.name && (is_unique || each.suite == test.suite);
        });
    pairs.push_back({&test, other == second.tests.end() ? nullptr : &*other});
    taken.insert(pairs.back()[1]);
  }
  for (const TestResult& test : second.tests) {
    if (!taken.contains(&test)) pairs.push_back({nullptr, &test});
  }
  return pairs;
}

// Only cases that both ran can be held against each other.
std::vector<CasePair> common_cases(const TestPair& tests) {
  std::vector<CasePair> pairs;
  if (tests[0] == nullptr || tests[1] == nullptr) return pairs;
  std::map<std::string_view, const CaseResult*> by_id;
  for (const CaseResult& each : tests[1]->cases) by_id[each.id] = &each;
  for (const CaseResult& each : tests[0]->cases) {
    if (const auto other = by_id.extract(each.id)) pairs.push_back({&each, other.mapped()});
  }
  return pairs;
}

std::string verdict_text(const TestResult* test) {
  if (test == nullptr) return "missing";
  if (test->findings.empty()) return std::string(name_of(test->verdict));
  return fmt::format("{} ({})", name_of(test->verdict), name_of(test->findings[0].kind));
}

std::string error_text(const TestResult* test) {
  if (test == nullptr) return "-";
  const std::optional<double> worst = worst_ratio_of(*test);
  return worst ? fmt::format("{:.3g}", *worst) : "-";
}

std::string seconds_text(double seconds) {
  if (seconds <= 0) return "-";
  if (seconds < 1e-3) return fmt::format("{:.1f} us", seconds * 1e6);
  return seconds < 1 ? fmt::format("{:.2f} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

Row row_of(const TestPair& tests, const std::vector<CasePair>& cases, const std::string& name) {
  Both<double> seconds{};
  for (const CasePair& pair : cases) {
    if (!pair[0]->target_seconds || !pair[1]->target_seconds) continue;
    const bool are_sampled = pair[0]->sampled && pair[1]->sampled;
    for (const int side : {0, 1})
      seconds[side] += are_sampled ? pair[side]->sampled->call.median : *pair[side]->target_seconds;
  }
  return {name,
          verdict_text(tests[0]),
          verdict_text(tests[1]),
          error_text(tests[0]),
          error_text(tests[1]),
          seconds_text(seconds[0]),
          seconds_text(seconds[1]),
          seconds[0] > 0 && seconds[1] > 0 ? fmt::format("{:.2f}", seconds[1] / seconds[0]) : "-"};
}

// Empty if every case has the same verdict in both.
std::string differing_cases(const std::vector<CasePair>& cases) {
  std::vector<std::string> named;
  std::size_t count = 0;
  for (const auto& [first, second] : cases) {
    if (first->verdict == second->verdict || ++count > kMostCasesNamed) continue;
    named.push_back(fmt::format("{} ({}, {})", printable(first->id), name_of(first->verdict),
                                name_of(second->verdict)));
  }
  if (count == 0) return "";
  return fmt::format("    {} of {} differ: {}{}\n", count, counted(cases.size(), "common case"),
                     fmt::join(named, ", "), count > kMostCasesNamed ? ", ..." : "");
}

std::string heading_of(const char* letter, const RunResult& run, const std::string& name) {
  const TargetInfo& target = run.target;
  std::string text = fmt::format(
      "{}: {}: {}, seed {}\n", letter, printable(name),
      target.kind.empty() ? "no target" : printable(target.name + " (" + target.architecture + ")"),
      run.seed);
  if (const std::string conditions = text_of(target.conditions); !conditions.empty()) {
    text += fmt::format("   {}\n", printable(conditions));
  }
  if (target.kind == "cpu") text += "   Times on the CPU emulation are not GPU times.\n";
  if (!run.complete) {
    text += fmt::format("   Incomplete: {}\n", fmt::join(printable_lines(run.problem), " "));
  }
  return text;
}

struct Line {
  Row cells;
  bool disagrees = false;
  std::string below;
};

std::string table_of(const std::vector<Line>& lines) {
  std::array<std::size_t, std::tuple_size_v<Row>> widths{};
  for (const Line& line : lines) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      widths[i] = std::max(widths[i], width_of(line.cells[i]));
    }
  }
  std::string text;
  for (const Line& line : lines) {
    text += line.disagrees ? "! " : "  ";
    for (std::size_t i = 0; i + 1 < widths.size(); ++i)
      text += padded(line.cells[i], widths[i] + 2);
    text += line.cells.back() + '\n' + line.below;
  }
  return text;
}

}  // namespace

Comparison compare_runs(const RunResult& first, const std::string& first_name,
                        const RunResult& second, const std::string& second_name) {
  Comparison comparison{heading_of("A", first, first_name) + heading_of("B", second, second_name)};
  if (first.seed != second.seed) comparison.text += "The seeds differ, and so do the inputs.\n";
  std::vector<Line> lines = {
      {{"test", "verdict A", "verdict B", "error A", "error B", "time A", "time B", "B/A"}}};
  for (const TestPair& tests : pair_tests(first, second)) {
    const TestResult& any = tests[0] != nullptr ? *tests[0] : *tests[1];
    const bool is_ambiguous =
        std::max(count_named(first, any.name), count_named(second, any.name)) > 1;
    const std::vector<CasePair> cases = common_cases(tests);
    Line line{
        row_of(tests, cases, printable(is_ambiguous ? any.suite + ":" + any.name : any.name))};
    line.below = differing_cases(cases);
    line.disagrees = tests[0] == nullptr || tests[1] == nullptr ||
                     tests[0]->verdict != tests[1]->verdict || !line.below.empty();
    comparison.disagreements += line.disagrees ? 1 : 0;
    lines.push_back(std::move(line));
  }
  comparison.text += fmt::format(
      "\n{}\nAn error is the worst over its allowance. A time is the sum over the cases that both "
      "ran.\nVerdicts differ in {} of {}.\n",
      table_of(lines), comparison.disagreements, counted(lines.size() - 1, "test"));
  return comparison;
}

}  // namespace sil::report
