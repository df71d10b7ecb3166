#include "host/mutate/trial.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "host/report/text.h"

namespace sil::mutate {
namespace {

struct FateName {
  Fate fate;
  const char* in_json;
  const char* in_summary;
};

// In the order of Fate.
constexpr std::array<FateName, 6> kFates = {{
    {Fate::caught, "caught", "caught"},
    {Fate::survived, "survived", "survived"},
    {Fate::does_not_build, "does-not-build", "did not build"},
    {Fate::marked, "marked", "marked no-mutate"},
    {Fate::inactive, "inactive", "in no test that runs"},
    {Fate::not_run, "not-run", "not run"},
}};

// Lower says more about the mutant.
int rank_of(const TestResult& result) {
  if (result.verdict == Verdict::fail) return 0;
  if (result.findings.empty()) return 3;
  return result.findings[0].kind == FindingKind::build_error ? 1 : 2;
}

std::string one_line(const std::string& text) {
  const std::vector<std::string> lines = report::printable_lines(text);
  return lines.empty() ? "" : lines[0];
}

}  // namespace

std::size_t Trials::count(Fate fate) const {
  return std::count_if(mutants.begin(), mutants.end(),
                       [&](const Trial& trial) { return trial.fate == fate; });
}

void judge(Trial& trial, const std::vector<TestResult>& results) {
  const auto decisive =
      std::min_element(results.begin(), results.end(),
                       [](const auto& a, const auto& b) { return rank_of(a) < rank_of(b); });
  if (decisive == results.end()) return;
  const int rank = rank_of(*decisive);
  trial.fate = rank == 0 ? Fate::caught : rank == 1 ? Fate::does_not_build : Fate::survived;
  if (decisive->findings.empty()) return;
  trial.test = decisive->name;
  trial.finding = name_of(decisive->findings[0].kind);
}

std::string survivor_text(const Trial& trial) {
  std::string text =
      fmt::format("{}:{}:{}: survived: {}, {}\n  - {}\n  + {}\n", report::printable(trial.file),
                  trial.line, trial.column, trial.kind, one_line(trial.change),
                  one_line(trial.before), one_line(trial.after));
  if (trial.finding.empty()) return text;
  return text + fmt::format("  {} did not fail, but ended as {}.\n", report::printable(trial.test),
                            trial.finding);
}

std::string summary_text(const Trials& trials) {
  std::string text = report::counted(trials.mutants.size(), "mutant");
  for (const FateName& name : kFates) {
    const std::size_t count = trials.count(name.fate);
    if (count == 0 && name.fate > Fate::survived) continue;
    text += fmt::format("{} {} {}", name.fate == Fate::caught ? ":" : ",", count, name.in_summary);
  }
  return text + fmt::format(" ({})\n", report::duration(trials.seconds));
}

std::string to_json(const Trials& trials) {
  using Json = nlohmann::ordered_json;
  Json json = {{"format", 1},
               {"complete", trials.problem.empty()},
               {"problem", trials.problem},
               {"seed", trials.seed},
               {"target", trials.target},
               {"seconds", trials.seconds}};
  for (const FateName& name : kFates) json["summary"][name.in_json] = trials.count(name.fate);
  json["mutants"] = Json::array();
  for (const Trial& trial : trials.mutants) {
    json["mutants"].push_back({{"file", trial.file},
                               {"line", trial.line},
                               {"column", trial.column},
                               {"kind", trial.kind},
                               {"change", trial.change},
                               {"before", trial.before},
                               {"after", trial.after},
                               {"fate", kFates.at(static_cast<std::size_t>(trial.fate)).in_json},
                               {"test", trial.test},
                               {"finding", trial.finding}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace sil::mutate
