#include "host/report/junit.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <pugixml.hpp>
#include <sstream>

#include "host/report/details.h"
#include "host/report/text.h"

namespace sil::report {
namespace {

constexpr Detail kJunitDetail = {.findings = 20, .lines = 200};

void set(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name) = printable(value).c_str();
}

void set_time(pugi::xml_node node, double seconds) {
  set(node, "time", fmt::format("{:.3f}", seconds));
}

struct Totals {
  std::size_t tests = 0;
  std::map<Verdict, std::size_t> verdicts;
  double seconds = 0;

  void add(Verdict verdict, double time) {
    ++tests;
    ++verdicts[verdict];
    seconds += time;
  }

  void write(pugi::xml_node node) {
    set(node, "tests", std::to_string(tests));
    set(node, "failures", std::to_string(verdicts[Verdict::fail]));
    set(node, "errors", std::to_string(verdicts[Verdict::error]));
    set(node, "skipped", std::to_string(verdicts[Verdict::skip]));
    set_time(node, seconds);
  }
};

pugi::xml_node add_suite(pugi::xml_node root, std::string_view name, const RunResult& run) {
  pugi::xml_node suite = root.append_child("testsuite");
  set(suite, "name", name);
  pugi::xml_node properties = suite.append_child("properties");
  const auto add_property = [&](std::string_view key, std::string_view value) {
    const pugi::xml_node property = properties.append_child("property");
    set(property, "name", key);
    set(property, "value", value);
  };
  add_property("target.kind", run.target.kind);
  add_property("target.name", run.target.name);
  add_property("target.conditions", text_of(run.target.conditions));
  add_property("seed", std::to_string(run.seed));
  for (const std::string& note : run.notes) add_property("note", note);
  return suite;
}

void add_test(pugi::xml_node suite, const TestResult& test, const std::string& prefix) {
  pugi::xml_node node = suite.append_child("testcase");
  set(node, "name", test.name);
  set(node, "classname", prefix + test.suite);
  set(node, "file", test.suite);
  set(node, "line", std::to_string(test.line));
  set_time(node, test.seconds);

  const std::string details =
      fmt::format("{}", fmt::join(details_of(test, Style(false), kJunitDetail), "\n"));
  if (test.verdict == Verdict::pass) {
    if (!details.empty()) node.append_child("system-out").text() = details.c_str();
    return;
  }
  const bool skipped = test.verdict == Verdict::skip;
  const pugi::xml_node problem = node.append_child(skipped                         ? "skipped"
                                                   : test.verdict == Verdict::fail ? "failure"
                                                                                   : "error");
  if (!test.findings.empty()) {
    const Finding& first = test.findings.front();
    if (!skipped) set(problem, "type", name_of(first.kind));
    set(problem, "message", std::string_view(first.message).substr(0, first.message.find('\n')));
  }
  problem.text() = details.c_str();
}

// What is wrong with the run as a whole, though no test may show it.
std::optional<std::string> problem_of(const RunResult& run) {
  if (!run.complete)
    return "the run is incomplete" + (run.problem.empty() ? "" : ": " + run.problem);
  const auto ran = [](const TestResult& test) { return test.verdict != Verdict::skip; };
  if (std::none_of(run.tests.begin(), run.tests.end(), ran)) return "no test ran";
  return std::nullopt;
}

// `prefix` tells its suites from those of other boards.
void add_run(pugi::xml_node root, const RunResult& run, const std::string& prefix, Totals& all) {
  std::map<std::string, std::pair<pugi::xml_node, Totals>> suites;
  for (const TestResult& test : run.tests) {
    auto& [suite, totals] = suites[test.suite];
    if (!suite) suite = add_suite(root, prefix + test.suite, run);
    add_test(suite, test, prefix);
    totals.add(test.verdict, test.seconds);
    all.add(test.verdict, 0);
  }
  for (auto& [name, suite] : suites) suite.second.write(suite.first);

  if (const std::optional<std::string> problem = problem_of(run)) {
    pugi::xml_node suite = add_suite(root, prefix + "silpil", run);
    pugi::xml_node node = suite.append_child("testcase");
    set(node, "name", "run");
    set(node, "classname", prefix + "silpil");
    set(node.append_child("error"), "message", *problem);
    Totals totals;
    totals.add(Verdict::error, 0);
    totals.write(suite);
    all.add(Verdict::error, 0);
  }
  all.seconds = std::max(all.seconds, run.seconds);
}

}  // namespace

std::string to_junit(std::span<const RunResult> runs) {
  pugi::xml_document document;
  const pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  set(declaration, "version", "1.0");
  set(declaration, "encoding", "UTF-8");
  const pugi::xml_node root = document.append_child("testsuites");
  set(root, "name", "silpil");

  Totals all;
  for (const RunResult& run : runs) {
    add_run(root, run, runs.size() > 1 ? run.target.board + ": " : "", all);
  }
  all.write(root);

  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace sil::report
