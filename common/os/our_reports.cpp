#include "common/os/our_reports.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

namespace sil::os {
namespace {
namespace fs = std::filesystem;

std::string start_of(const fs::path& file) {
  // A pipe or a device has no size, and is not opened.
  std::error_code no_size;
  const std::uintmax_t size = fs::file_size(file, no_size);
  if (no_size) return {};
  std::string text(std::min<std::uintmax_t>(size, 1 << 20), '\0');
  text.resize(std::ifstream(file).read(text.data(), std::ssize(text)).gcount());
  return text;
}

// The outermost keys in the start of a JSON text, and "shard{" if that one has an object.
std::set<std::string> keys_in(const std::string& start) {
  using Event = nlohmann::json::parse_event_t;
  std::set<std::string> keys;
  std::string latest;
  const auto note = [&](int depth, Event event, const nlohmann::json& parsed) {
    if (depth == 1 && event == Event::key) keys.insert(latest = parsed);
    if (depth == 1 && event == Event::object_start) keys.insert(latest + "{");
    return depth == 0 || event == Event::key;
  };
  const auto cut_short = nlohmann::json::parse(start, note, false);
  return keys;
}

bool is_of_kind(const std::string& start, ReportKind kind) {
  const auto has = [&](const char* text) { return start.find(text) != std::string::npos; };
  const auto has_keys = [&](const std::set<std::string>& wanted) {
    return has(wanted.begin()->c_str()) && std::ranges::includes(keys_in(start), wanted);
  };
  switch (kind) {
    case ReportKind::results:
    case ReportKind::merged: return has_keys({"format", "complete", "target{"});
    case ReportKind::mutants: return has_keys({"format", "complete", "mutants"});
    case ReportKind::checkup: return has_keys({"format", "ok", "checks"});
    case ReportKind::junit: return start.starts_with("<?xml") && has("<testsuites name=\"silpil\"");
    case ReportKind::page:
      return start.starts_with("<!DOCTYPE html>") && has("<title>silpil</title>");
    case ReportKind::summary: return start.starts_with("### silpil: ");
    case ReportKind::trace: return has_keys({"displayTimeUnit", "traceEvents"});
    case ReportKind::gitlab: return start == "[]\n" || (start.starts_with('[') && has("\"silpil/"));
    case ReportKind::coverage: return start.starts_with("TN:\nSF:") && !has("\nFN");
  }
  return false;
}

}  // namespace

bool is_report(const fs::path& file, ReportKind kind) { return is_of_kind(start_of(file), kind); }

bool is_report(const fs::path& file) {
  using enum ReportKind;
  static const std::map<fs::path, std::vector<ReportKind>> kKinds = {
      {".json", {results, mutants, checkup, trace, gitlab}},
      {".xml", {junit}},
      {".html", {page}},
      {".md", {summary}},
      {".info", {coverage}}};
  const auto kinds = kKinds.find(file.extension());
  if (kinds == kKinds.end()) return false;
  const std::string start = start_of(file);
  return std::ranges::any_of(kinds->second,
                             [&](ReportKind kind) { return is_of_kind(start, kind); });
}

bool is_report_of_a_shard(const fs::path& file) {
  return keys_in(start_of(file)).contains("shard{");
}

}  // namespace sil::os
