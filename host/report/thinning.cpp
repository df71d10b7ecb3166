#include "host/report/thinning.h"

#include <set>

#include "host/report/summary.h"

namespace sil::report {
namespace {

constexpr std::size_t kMostFindings = 8;
constexpr std::size_t kStretchesOfSteps = 300;

// Adds the indices of the `count` items that score highest.
template <class Item, class Score>
void keep_highest(const std::vector<Item>& items, std::size_t count, const Score& score,
                  std::set<std::size_t>& kept) {
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (const double value = score(items[i]); value > 0) ranked.emplace_back(-value, i);
  }
  const auto end = ranked.begin() + std::min(count, ranked.size());
  std::partial_sort(ranked.begin(), end, ranked.end());
  for (auto item = ranked.begin(); item != end; ++item) kept.insert(item->second);
}

std::set<std::size_t> cases_to_keep(const TestResult& test, const std::vector<Finding>& findings,
                                    std::size_t room) {
  const std::vector<CaseResult>& cases = test.cases.items();
  std::set<std::size_t> kept;
  for (const Finding& finding : findings) {
    if (const CaseResult* named = test.find_case(finding.case_id))
      kept.insert(named - cases.data());
  }
  const auto keep = [&](const auto& score) { keep_highest(cases, room / 8 + 1, score, kept); };
  keep([](const CaseResult& each) { return each.verdict > Verdict::pass ? 1.0 : 0.0; });
  keep([](const CaseResult& each) { return each.seconds().value_or(0); });
  keep([](const CaseResult& each) { return change_of(each).value_or(0); });
  keep([](const CaseResult& each) {
    double worst = 0;
    for (const OutputResult& output : each.outputs) worst = std::max(worst, output.ratio);
    return worst;
  });
  const std::size_t spread = cases.size() <= room ? cases.size() : room / 2;
  for (std::size_t i = 0; i < spread; ++i) kept.insert(i * cases.size() / spread);
  return kept;
}

// The page draws them evenly over all steps, so the result needs no indices.
StepTimes thinned(const StepTimes& times) {
  StepTimes kept{.deadline_seconds = times.deadline_seconds};
  const std::size_t steps = times.seconds.size();
  const std::size_t stretches = std::min(steps, kStretchesOfSteps);
  for (std::size_t i = 0; i < stretches; ++i) {
    kept.seconds.push_back(*std::max_element(times.seconds.begin() + i * steps / stretches,
                                             times.seconds.begin() + (i + 1) * steps / stretches));
  }
  return kept;
}

Timeline thinned(const Timeline& timeline, std::size_t room) {
  if (timeline.spans.size() <= room) return timeline;
  Timeline kept{timeline.case_id, {}, true, timeline.bottlenecks};
  std::set<std::size_t> longest;
  keep_highest(
      timeline.spans, room, [](const Timeline::Span& span) { return span.seconds; }, longest);
  for (const std::size_t index : longest) kept.spans.push_back(timeline.spans[index]);
  return kept;
}

}  // namespace

TestResult thinned(const TestResult& test, Room room) {
  TestResult kept{.suite = test.suite,
                  .line = test.line,
                  .name = test.name,
                  .verdict = test.verdict,
                  .repeat = test.repeat,
                  .seconds = test.seconds};
  kept.findings.assign(
      test.findings.begin(),
      test.findings.begin() + std::min(test.findings.size(), room.cases > 0 ? kMostFindings : 1));
  kept.notes = test.notes;
  if (room.cases == 0) {
    for (Finding& finding : kept.findings) {
      finding = {finding.kind, finding.message.substr(0, finding.message.find('\n')),
                 finding.case_id};
    }
    return kept;
  }
  const std::string signalled = test.signals.empty() ? "" : test.signals[0].case_id;
  std::set<std::size_t> cases = cases_to_keep(test, kept.findings, room.cases);
  if (const CaseResult* shown = test.find_case(signalled)) cases.insert(shown - test.cases.data());
  for (const std::size_t index : cases) {
    CaseResult& each = kept.cases.emplace_back(test.cases[index]);
    each.steps =
        each.steps && each.id == signalled ? std::optional(thinned(*each.steps)) : std::nullopt;
    each.reference_seconds.reset();
    for (OutputResult& output : each.outputs) output = {.name = output.name, .ratio = output.ratio};
  }
  kept.cases_not_run = test.cases_not_run;
  kept.saved = test.saved;
  kept.compiler = test.compiler;
  kept.resumed = test.resumed;
  kept.method = test.method;
  kept.kernels = test.kernels;
  if (test.timeline) kept.timeline = thinned(*test.timeline, room.spans);
  kept.sources = test.sources;
  kept.maps = test.maps;
  kept.signals = test.signals;
  return kept;
}

}  // namespace sil::report
