#include "host/report/annotations.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>
#include <regex>

#include "common/base/digest.h"
#include "host/report/details.h"

namespace sil::report {
namespace {
namespace fs = std::filesystem;

constexpr Detail kDetail = {.findings = 3, .lines = 12};
constexpr std::size_t kLongestLine = 1000;

struct Annotation {
  SourceLine place;
  std::string kind;
  // These are printable.
  std::string title;
  std::string summary;
  std::string details;
};

// As g++ and nvcc name them.
std::vector<SourceLine> errors_in(const std::string& message) {
  static const std::regex kError(
      R"(^\s*(.+?)(?::(\d{1,9}):(?:\d+:)?|\((\d{1,9})\):) (?:fatal |catastrophic )?error)");
  std::vector<SourceLine> places;
  for (const std::string& line : printable_lines(message)) {
    std::smatch found;
    if (line.size() > kLongestLine || !std::regex_search(line, found, kError)) continue;
    places.push_back(
        {found[1], static_cast<unsigned>(std::stoul(found[2].str() + found[3].str()))});
  }
  return places;
}

// The first that lies in the repository: a line at fault, the function, or the test in its suite.
SourceLine place_of(const TestResult& test, const fs::path& repository) {
  std::vector<SourceLine> places;
  for (const Finding& finding : test.findings)
    places.insert(places.end(), finding.lines.begin(), finding.lines.end());
  if (places.empty() && !test.sources.empty())
    places.push_back({test.sources[0].file, test.sources[0].first_line});
  if (places.empty() && !test.findings.empty()) places = errors_in(test.findings[0].message);
  places.push_back({test.suite, test.line});
  for (SourceLine& place : places) {
    std::error_code unreadable;
    const fs::path path = fs::relative(place.file, repository, unreadable);
    if (!path.empty() && *path.begin() != ".." && fs::exists(repository / path, unreadable))
      return {path.string(), place.line};
  }
  return places.back();
}

std::vector<Annotation> annotations_of(std::span<const RunResult> runs,
                                       const fs::path& repository) {
  std::vector<Annotation> annotations;
  for (const RunResult& run : runs) {
    for (const TestResult& test : run.tests) {
      if (test.verdict < Verdict::error || test.findings.empty()) continue;
      const Finding& first = test.findings[0];
      const std::string kind(name_of(first.kind));
      const std::string where = run.target.board.empty() ? run.target.kind : run.target.board;
      annotations.push_back(
          {place_of(test, repository), kind,
           printable(fmt::format("{}: {} ({}, on {})", test.name, kind, test.suite, where)),
           printable(first.message.substr(0, first.message.find('\n'))),
           fmt::format("{}", fmt::join(details_of(test, Style(false), kDetail), "\n"))});
    }
  }
  return annotations;
}

std::string as_message(std::string text) {
  boost::replace_all(text, "%", "%25");
  boost::replace_all(text, "\n", "%0A");
  return text;
}

std::string as_property(const std::string& text) {
  return boost::replace_all_copy(boost::replace_all_copy(as_message(printable(text)), ":", "%3A"),
                                 ",", "%2C");
}

}  // namespace

std::string to_github(std::span<const RunResult> runs, const fs::path& repository) {
  std::string text;
  for (const Annotation& each : annotations_of(runs, repository)) {
    text += fmt::format("::error file={},line={},title={}::{}\n", as_property(each.place.file),
                        each.place.line, as_property(each.title), as_message(each.details));
  }
  for (const RunResult& run : runs) {
    for (const std::string& note : run.notes)
      text += fmt::format("::warning title=silpil::{}\n", as_message(printable(note)));
    if (run.complete) continue;
    text +=
        fmt::format("::error title=The run is incomplete::{}\n",
                    as_message(fmt::format("{}", fmt::join(printable_lines(run.problem), "\n"))));
  }
  return text;
}

std::string to_gitlab(std::span<const RunResult> runs, const fs::path& repository) {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const Annotation& each : annotations_of(runs, repository)) {
    list.push_back(
        {{"description", each.title + ": " + each.summary},
         {"check_name", "silpil/" + each.kind},
         {"fingerprint", digest_of(each.title)},
         {"severity", "blocker"},
         {"location",
          {{"path", printable(each.place.file)}, {"lines", {{"begin", each.place.line}}}}}});
  }
  return list.dump(1) + '\n';
}

}  // namespace sil::report
