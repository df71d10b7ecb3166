#include "host/report/json.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace sil::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;

Json json_of(double value) {
  if (std::isfinite(value)) return value;
  return std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
}

template <class... Alternatives>
Json json_of(const std::variant<Alternatives...>& variant) {
  if (const auto* real = std::get_if<double>(&variant)) return json_of(*real);
  return std::visit([](const auto& value) { return Json(value); }, variant);
}

// An ordered object copies its members when it grows, so it is given its room first.
Json object(std::size_t members) {
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(members);
  return json;
}

Json json_of(const Element& element) {
  Json json = object(4);
  json["index"] = element.index;
  json["got"] = json_of(element.got);
  json["want"] = json_of(element.want);
  json["allowance"] = json_of(element.allowance);
  return json;
}

Json json_of(const SourceLine& line) { return {{"file", line.file}, {"line", line.line}}; }

template <class T>
Json json_of(const std::optional<T>& value) {
  return value ? json_of(*value) : Json();
}

template <class T>
Json list_of(const std::vector<T>& items);

Json json_of(const Finding& finding) {
  Json json = object(7);
  json["kind"] = name_of(finding.kind);
  json["case"] = finding.case_id;
  json["arg"] = finding.argument;
  json["message"] = finding.message;
  json["elements"] = list_of(finding.elements);
  json["lines"] = list_of(finding.lines);
  json["hints"] = finding.hints;
  return json;
}

Json json_of(const OutputResult& output) {
  Json json = object(5);
  json["name"] = output.name;
  json["method"] = output.method;
  json["ratio"] = json_of(output.ratio);
  json["resolution"] = json_of(output.resolution);
  json["worst"] = json_of(output.worst);
  return json;
}

Json json_of(const CaseResult& result) {
  Json json = object(9);
  json["id"] = result.id;
  Json& params = json["params"] = object(result.params.size());
  for (const auto& [name, value] : result.params) params[name] = json_of(value);
  Json& inputs = json["inputs"] = object(result.inputs.size());
  for (const auto& [name, source] : result.inputs) inputs[name] = source;
  json["verdict"] = name_of(result.verdict);
  json["inconclusive"] = result.inconclusive;
  json["from_shrinking"] = result.from_shrinking;
  json["target_seconds"] = json_of(result.target_seconds);
  json["reference_seconds"] = json_of(result.reference_seconds);
  json["outputs"] = list_of(result.outputs);
  json["printed"] = result.printed;
  return json;
}

Json json_of(const TestResult& test) {
  Json json = object(11);
  json["suite"] = test.suite;
  json["line"] = test.line;
  json["name"] = test.name;
  json["verdict"] = name_of(test.verdict);
  json["seconds"] = json_of(test.seconds);
  json["compiler"] = test.compiler;
  json["repeat"] = test.repeat;
  json["saved"] = test.saved;
  json["notes"] = test.notes;
  json["findings"] = list_of(test.findings);
  json["cases_not_run"] = test.cases_not_run;
  json["cases"] = list_of(test.cases);
  return json;
}

Json json_of(const TargetInfo& target) {
  return {{"kind", target.kind},
          {"name", target.name},
          {"architecture", target.architecture},
          {"driver", target.driver},
          {"board", target.board},
          {"for_lack_of_gpu", target.for_lack_of_gpu},
          {"checks", target.checks}};
}

template <class T>
Json list_of(const std::vector<T>& items) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(json_of(item));
  return list;
}

}  // namespace

std::string to_json(const RunResult& run) {
  Json json = object(7);
  json["format"] = kFormat;
  json["seed"] = run.seed;
  json["complete"] = run.complete;
  json["problem"] = run.problem;
  json["seconds"] = json_of(run.seconds);
  json["target"] = json_of(run.target);
  json["tests"] = list_of(run.tests);
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace sil::report
