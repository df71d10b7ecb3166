#include "host/report/html.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "common/os/files.h"
#include "host/report/json_document.h"
#include "host/report/summary.h"
#include "host/report/thinning.h"

namespace sil::report {
namespace {

constexpr std::size_t kMostDataBytes = 4'500'000;
constexpr std::size_t kLongestText = 4000;
constexpr std::size_t kMostMembers = 64;

// For a whole page. They are halved until it fits.
struct Limits {
  std::size_t listed_tests = 1 << 16;
  std::size_t detailed_tests = 1 << 10;
  std::size_t cases = 1 << 13;
  std::size_t spans = 1 << 14;
  std::size_t list_items = 1 << 14;

  void halve() {
    for (std::size_t* limit : {&listed_tests, &detailed_tests, &cases, &spans, &list_items})
      *limit /= 2;
  }
};

std::string shown(std::string_view text) {
  const std::string lines =
      fmt::format("{}", fmt::join(printable_lines(text.substr(0, 4 * kLongestText)), "\n"));
  return shortened(lines, kLongestText);
}

// Drops what is empty, makes text printable, and spells out the integers that a script would round.
Json for_page(const Json& json, std::size_t most_items) {
  constexpr double kExactInScripts = 1ULL << 53;
  if (json.is_string()) return shown(json.get_ref<const std::string&>());
  if (json.is_number_integer() && std::fabs(json.get<double>()) >= kExactInScripts)
    return json.dump();
  if (!json.is_structured()) return json;
  Json kept = json.is_array() ? Json::array() : Json::object();
  for (const auto& item : json.items()) {
    if (kept.size() >= (json.is_array() ? most_items : kMostMembers)) break;
    Json value = for_page(item.value(), most_items);
    if (json.is_array()) {
      kept.push_back(std::move(value));
    } else if (!(value.is_string() ? value.get_ref<std::string&>().empty() : value.empty())) {
      kept[shown(item.key())] = std::move(value);
    }
  }
  return kept;
}

Json entry_for(const TestResult& test, const RunResult& run, Room room) {
  const RunResult alone{.target = {.board = run.target.board}, .tests = {thinned(test, room)}};
  Json entry = std::move(document_of({&alone, 1})["tests"][0]);
  entry.erase("depends_on");
  entry["brief"] = room.cases == 0;
  entry["case_count"] = test.cases.size();
  entry["failed_count"] = count_of(test, Verdict::fail);
  entry["finding_count"] = test.findings.size();
  if (const auto worst = worst_ratio_of(test)) entry["worst_ratio"] = json_of(*worst);
  if (const auto change = change_of(test)) entry["change"] = json_of(*change);
  if (room.cases == 0) return entry;
  entry["conditions"] = text_of(test.conditions);
  if (!test.method.timer.empty()) entry["timed"] = text_of(test.method);
  return entry;
}

Json overview_of(const RunResult& run) {
  const RunResult alone{.complete = run.complete, .problem = run.problem, .target = run.target};
  Json overview = std::move(document_of({&alone, 1})["runs"][0]);
  overview["totals"] = totals_text(run, Style(false));
  overview["notes"] = remarks_on(run);
  overview["conditions"] = text_of(run.target.conditions);
  if (!run.baseline.empty()) overview["baseline"] = run.baseline + ": " + baseline_text(run);
  return overview;
}

std::string data_of(std::span<const RunResult> runs, const Limits& limits) {
  std::vector<std::pair<const TestResult*, const RunResult*>> tests;
  Json data = {{"runs", Json::array()}, {"counts", Json::object()}, {"tests", Json::array()}};
  std::map<std::string, std::size_t> counts;
  for (const RunResult& run : runs) {
    data["runs"].push_back(for_page(overview_of(run), kMostMembers));
    for (const TestResult& test : run.tests) {
      tests.emplace_back(&test, &run);
      ++counts[std::string(name_of(test.verdict))];
    }
  }
  data["counts"] = counts;
  std::stable_sort(tests.begin(), tests.end(), [](const auto& a, const auto& b) {
    return a.first->verdict > b.first->verdict;
  });
  tests.resize(std::min(tests.size(), limits.listed_tests));
  const std::size_t detailed = std::min(tests.size(), limits.detailed_tests);
  const std::size_t traced =
      std::count_if(tests.begin(), tests.begin() + detailed,
                    [](const auto& test) { return test.first->timeline.has_value(); });
  for (std::size_t i = 0; i < tests.size(); ++i) {
    const Room room = i < detailed ? Room{std::min<std::size_t>(limits.cases / detailed, 1000),
                                          std::min<std::size_t>(limits.spans / (traced + 1), 4000)}
                                   : Room{};
    data["tests"].push_back(
        for_page(entry_for(*tests[i].first, *tests[i].second, room), limits.list_items));
  }
  // Within a script element only this character can start markup.
  return boost::replace_all_copy(data.dump(), "<", "\\u003c");
}

std::string part(const char* name) {
  return os::read_file(os::installation_root() / "share/silpil/page" / name);
}

}  // namespace

std::string to_html(std::span<const RunResult> runs) {
  Limits limits;
  std::string data = data_of(runs, limits);
  while (data.size() > kMostDataBytes && limits.listed_tests > 0) {
    limits.halve();
    data = data_of(runs, limits);
  }
  std::string script;
  for (const char* name : {"elements.js", "charts.js", "exhibits.js", "test.js", "page.js"})
    script += part(name);
  // These hold none of the users' text.
  std::string totals;
  for (const RunResult& run : runs)
    totals += (run.complete ? "" : "Incomplete: ") + totals_text(run, Style(false)) + '\n';
  return fmt::format(fmt::runtime(part("page.html")), fmt::arg("style", part("page.css")),
                     fmt::arg("totals", totals), fmt::arg("data", data),
                     fmt::arg("script", script));
}

}  // namespace sil::report
