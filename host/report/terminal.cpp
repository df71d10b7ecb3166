#include "host/report/terminal.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <vector>

#include "host/report/details.h"
#include "host/report/summary.h"
#include "host/report/timing_table.h"

namespace sil::report {
namespace {

using namespace std::chrono_literals;

constexpr auto kLiveInterval = 80ms;
constexpr auto kPlainInterval = 10s;
constexpr Detail kTerminalDetail = {.findings = 3, .lines = 30};
constexpr std::size_t kWidestName = 40;
constexpr std::size_t kMostListed = 20;
constexpr std::string_view kEraseLine = "\r\x1b[K";

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string_view label_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::fail: return "FAIL ";
    case Verdict::error: return "ERROR";
    case Verdict::skip: return "skip ";
    case Verdict::pass: break;
  }
  return "pass ";
}

std::string cases_column(const TestResult& test) {
  if (test.cases.empty()) return "";
  const std::size_t failed = count_of(test, Verdict::fail);
  const std::string all = counted(test.cases.size(), "case");
  if (failed > 0) return fmt::format("{} of {}", failed, all);
  return test.cases.size() == 1 ? all + " " : all;
}

// Of the cases that are evidence: the worst error, and the median resolution of the coarsest
// output.
std::string accuracy_column(const TestResult& test) {
  std::optional<double> worst;
  bool exact = true;
  std::map<std::string_view, std::vector<double>> resolutions;
  for (const CaseResult& each : test.cases) {
    if (each.inconclusive || each.verdict == Verdict::skip) continue;
    for (const OutputResult& output : each.outputs) {
      if (output.method == "check") continue;
      worst = std::max(worst.value_or(0), std::isnan(output.ratio) ? INFINITY : output.ratio);
      exact = exact && output.method == "exact";
      if (output.resolution > 0 && std::isfinite(output.resolution))
        resolutions[output.name].push_back(output.resolution);
    }
  }
  // Beside another kind of finding, a good figure would only mislead.
  if (!worst || (test.verdict != Verdict::pass && *worst <= 1)) return "";
  if (std::isinf(*worst)) return exact ? "not equal" : "error beyond any allowance";
  if (*worst >= 1000 && *worst < 1e6) return fmt::format("worst {:.0f} x allowance", *worst);
  if (*worst > 1) return fmt::format("worst {:.3g} x allowance", *worst);
  if (exact) return "exact";
  const double percent = 100 * *worst;
  std::string text =
      fmt::format("worst {:>3}% of allowance",
                  percent > 0 && percent < 1 ? "<1" : fmt::format("{:.0f}", percent));
  if (resolutions.empty()) return text;
  double coarsest = 0;
  for (auto& [output, of_cases] : resolutions) {
    const auto middle = of_cases.begin() + std::ssize(of_cases) / 2;
    std::ranges::nth_element(of_cases, middle);
    coarsest = std::max(coarsest, *middle);
  }
  // Rounded up, since it is a promise.
  const double digit = std::pow(10, std::floor(std::log10(coarsest)));
  return fmt::format("{}, resolution {:.0e}", text, digit * std::ceil(coarsest / digit - 1e-6));
}

std::string evidence_column(const TestResult& test) {
  const auto idle = std::ranges::count(test.cases, true, &CaseResult::inconclusive);
  return idle > 0 && test.verdict == Verdict::pass ? counted(idle, "case") + " no evidence" : "";
}

// On the CPU target there is no deadline to hold it against.
std::string deadline_column(const TestResult& test) {
  double worst = 0;
  std::optional<double> deadline;
  for (const CaseResult& each : test.cases) {
    if (!each.steps || !each.steps->deadline_seconds) continue;
    deadline = each.steps->deadline_seconds;
    worst = std::max<double>(worst, each.steps->seconds.at(each.steps->worst_step()));
  }
  return deadline ? fmt::format("slowest call {:.3g} of {:.3g} ms", worst * 1e3, *deadline * 1e3)
                  : "";
}

std::string target_line(const TargetInfo& target, const Style& style) {
  const std::string kind = target.kind == "gpu" ? "GPU" : "CPU emulation";
  std::vector<std::string> facts;
  if (target.name != kind) facts.push_back(kind);
  if (!target.architecture.empty()) facts.push_back(target.architecture);
  if (!target.driver.empty()) facts.push_back("CUDA " + target.driver);
  if (!target.front_end.empty())
    facts.emplace_back(target.front_end == "ptx" ? "running nvcc's PTX" : "compiling the source");
  if (!target.board.empty()) facts.push_back("board " + target.board);
  return fmt::format("Target: {} ({})\n", style.bold(printable(target.name)),
                     printable(fmt::format("{}", fmt::join(facts, ", "))));
}

// After a long run, the tests that need attention have scrolled away.
std::string recap(const RunResult& run, const Style& style) {
  std::string text;
  std::size_t count = 0;
  for (const TestResult& test : run.tests) {
    if (test.verdict < Verdict::error || ++count > kMostListed) continue;
    text += fmt::format("{} {}:{} {}", style.of(test.verdict, label_of(test.verdict)),
                        printable(test.suite), test.line, printable(test.name));
    if (!test.findings.empty())
      text += style.dim(fmt::format(" ({})", name_of(test.findings[0].kind)));
    text += '\n';
  }
  if (count > kMostListed) text += fmt::format("... and {} more\n", count - kMostListed);
  return text.empty() ? text : text + '\n';
}

}  // namespace

Terminal::Terminal(std::ostream& out, bool is_terminal, unsigned width, std::function<Time()> now)
    : out_(out),
      live_(is_terminal && environment("TERM") != "dumb"),
      colour_(live_ && environment("NO_COLOR").empty()),
      width_(width == 0 ? 80 : width),
      now_(std::move(now)),
      last_output_(now_()) {}

void Terminal::write(std::string_view text) {
  if (live_line_shown_) out_ << kEraseLine;
  live_line_shown_ = false;
  out_ << text << std::flush;
  last_output_ = now_();
}

void Terminal::start(const TargetInfo& target, std::size_t test_count, std::size_t name_width) {
  const std::lock_guard lock(mutex_);
  const Style style(colour_);
  test_count_ = test_count;
  is_local_ = target.board.empty();
  name_width_ = std::min(name_width, kWidestName);
  std::string text = target_line(target, style);
  // A PC's model alone is not worth a line.
  if (!target.conditions.l4t.empty() || target.conditions.gpu_mhz)
    text += style.dim(printable(text_of(target.conditions))) + '\n';
  if (target.for_lack_of_gpu)
    text += "This machine has no GPU, so the same sources run on the CPU.\n";
  if (target.kind == "cpu")
    text += style.dim("Times on the CPU emulation are not GPU times.") + '\n';
  write(text + fmt::format("Running {}.\n", counted(test_count, "test")));
}

void Terminal::progress(std::string_view test_name, std::size_t cases_done,
                        std::size_t cases_total) {
  constexpr std::size_t kBar = 20;
  const std::lock_guard lock(mutex_);
  const auto silent = now_() - last_output_;
  if (live_ ? live_line_shown_ && silent < kLiveInterval : silent < kPlainInterval) return;

  const std::string place =
      fmt::format("test {} of {}", std::min(tests_finished_ + 1, test_count_), test_count_);
  const std::string state = cases_total == 0
                                ? "building"
                                : fmt::format("{} of {}", cases_done, counted(cases_total, "case"));
  if (!live_) {
    write(fmt::format("  ...   {}: {} ({})\n", printable(test_name), state, place));
    return;
  }
  const std::size_t filled =
      cases_total == 0 ? 0 : kBar * std::min(cases_done, cases_total) / cases_total;
  const std::string line =
      fmt::format("  ...   {}  [{:<{}}]  {}, {}", padded(printable(test_name), name_width_),
                  std::string(filled, '='), kBar, state, place);
  // A line that wrapped could not be erased. A character beyond ASCII may take two columns, and has
  // two bytes or more.
  const std::size_t spare = std::min<std::size_t>(line.size() - width_of(line), width_ - 1);
  write(Style(colour_).dim(shortened(line, width_ - 1 - spare)));
  live_line_shown_ = true;
}

void Terminal::note(std::string_view text) {
  const std::lock_guard lock(mutex_);
  write(printable(text) + '\n');
}

void Terminal::waiting(unsigned clients_ahead) {
  const std::lock_guard lock(mutex_);
  const std::string line = is_local_
                               ? "  ...   waiting for the GPU, which another run has"
                               : fmt::format("  ...   waiting in the board's queue, behind {}",
                                             counted(clients_ahead, "client"));
  if (live_) {
    write(Style(colour_).dim(shortened(line, width_ - 1)));
    live_line_shown_ = true;
  } else if (!last_waiting_ || now_() - *last_waiting_ >= kPlainInterval) {
    write(line + '\n');
    last_waiting_ = last_output_;
  }
}

void Terminal::test_finished(const TestResult& test) {
  const std::lock_guard lock(mutex_);
  const Style style(colour_);
  ++tests_finished_;
  std::string text;
  if (suite_ != test.suite)
    text += fmt::format("{}{}\n", spaced_ ? "" : "\n", style.bold(printable(test.suite)));
  suite_ = test.suite;

  std::string accuracy = accuracy_column(test);
  for (const std::string& more : {evidence_column(test), deadline_column(test)}) {
    if (!more.empty()) accuracy += (accuracy.empty() ? "" : ", ") + more;
  }
  if (const auto change = change_of(test))
    accuracy += fmt::format("{}time {}", accuracy.empty() ? "" : ", ", change_text(*change));
  text += fmt::format(
      "  {} {}  {:>14}  {}{}{}\n", style.of(test.verdict, label_of(test.verdict)),
      padded(printable(test.name), name_width_), cases_column(test),
      style.dim(fmt::format("{:>7}", test.resumed ? "resumed" : duration(test.seconds))),
      accuracy.empty() ? "" : "  ", accuracy);
  std::vector<std::string> lines;
  if (shows_timelines_ || test.method.is_sampled()) lines = timing_lines(test, style);
  const bool has_timings = !lines.empty();
  for (std::string& line : details_of(test, style, kTerminalDetail))
    lines.push_back(std::move(line));
  for (const std::string& line : lines) {
    text += line.empty() ? "\n" : fmt::format("        {}\n", line);
  }
  spaced_ = has_timings || !test.findings.empty();
  write(spaced_ ? text + '\n' : text);
}

void Terminal::program_finished(TestResult test) {
  std::string text = "\n";
  for (CaseResult result : std::exchange(test.cases, {})) {
    text += std::exchange(result.printed, {});
    // They only say how its arguments travel.
    result.params = {};
    result.inputs = {};
    test.cases.push_back(std::move(result));
  }
  {
    const std::lock_guard lock(mutex_);
    write(text.size() == 1 ? text : text + (text.ends_with('\n') ? "\n" : "\n\n"));
    suite_ = test.suite;
  }
  test_finished(test);
}

void Terminal::replay(const RunResult& run) {
  std::size_t width = 0;
  for (const TestResult& test : run.tests) width = std::max(width, test.name.size());
  if (!run.target.kind.empty()) start(run.target, run.tests.size(), width);
  for (const TestResult& test : run.tests) test_finished(test);
  finish(run);
}

void Terminal::finish(const RunResult& run) {
  const std::lock_guard lock(mutex_);
  const Style style(colour_);
  std::string text = spaced_ ? "" : "\n";
  if (run.tests.size() > 1) text += recap(run, style);
  for (const std::string& remark : remarks_on(run)) text += printable(remark) + '\n';
  if (!run.baseline.empty())
    text += fmt::format("Baseline {}: {}\n", printable(run.baseline), baseline_text(run));
  text += totals_text(run, style) + '\n';
  if (!run.complete) {
    text += style.of(Verdict::error, "The run is incomplete");
    text += run.problem.empty()
                ? ".\n"
                : fmt::format(": {}\n", fmt::join(printable_lines(run.problem), "\n  "));
  }
  write(text);
}

}  // namespace sil::report
