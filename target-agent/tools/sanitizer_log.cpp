#include "target-agent/tools/sanitizer_log.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <optional>
#include <string>

#include "target-agent/tools/tool.h"

namespace sil::tools {
namespace {

using boost::algorithm::contains;
using boost::algorithm::icontains;

constexpr std::string_view kPrefix = "========= ";
constexpr std::size_t kLongestMessage = 600;
constexpr int kMostLines = 8;

// A headline, and the indented lines below it.
using Report = std::vector<std::string_view>;

std::vector<Report> split_into_reports(std::string_view log) {
  std::vector<Report> reports;
  while (!log.empty()) {
    std::string_view line = log.substr(0, log.find('\n'));
    log.remove_prefix(std::min(line.size() + 1, log.size()));
    if (!line.starts_with(kPrefix)) continue;
    line.remove_prefix(kPrefix.size());
    const std::size_t indent = line.find_first_not_of(' ');
    if (indent == std::string_view::npos) continue;
    if (indent < 2 || reports.empty()) reports.emplace_back();
    reports.back().push_back(line.substr(indent));
  }
  return reports;
}

// "at f()+0x70 in a.cu:12", or in older releases "at 0x70 in a.cu:12:f()" and
// "Device Frame:a.cu:12:f() [0x70]".
std::optional<v1::SourceLine> place_in(std::string_view text) {
  for (std::size_t colon = 0; (colon = text.find(':', colon + 1)) != std::string_view::npos;) {
    unsigned number = 0;
    if (std::from_chars(text.data() + colon + 1, text.data() + text.size(), number).ec !=
        std::errc()) {
      continue;
    }
    for (const std::string_view lead : {" in ", "Device Frame:"}) {
      const std::size_t start = text.substr(0, colon).find(lead);
      if (start == std::string_view::npos) continue;
      v1::SourceLine place;
      place.set_file(std::string(text.substr(0, colon).substr(start + lead.size())));
      place.set_line(number);
      return place;
    }
  }
  return std::nullopt;
}

v1::Fault::Kind kind_of(const Report& report) {
  const auto mentions = [&](std::string_view words) {
    return std::any_of(report.begin(), report.end(),
                       [&](std::string_view line) { return icontains(line, words); });
  };
  const std::string_view headline = report.front();
  if (headline.starts_with("Internal Sanitizer")) return v1::Fault::TOOL_ERROR;
  if (contains(headline, "Race reported") || contains(headline, "hazard detected") ||
      headline.starts_with("Potential invalid __shared__")) {
    return v1::Fault::RACE;
  }
  if (headline.starts_with("Uninitialized")) return v1::Fault::UNINITIALIZED;
  if (headline.starts_with("Barrier error") || headline.starts_with("Deadlock")) {
    return v1::Fault::SYNC;
  }
  if (headline.starts_with("Invalid __") || headline.starts_with("Out-of-range") ||
      headline.starts_with("Use-")) {
    return mentions("is misaligned") ? v1::Fault::CUDA_ERROR : v1::Fault::OUT_OF_BOUNDS;
  }
  // Whatever else names a thread is the code's doing: a trap, a stack overflow, a double free.
  return mentions("by thread (") ? v1::Fault::CUDA_ERROR : v1::Fault::TOOL_ERROR;
}

v1::Fault fault_of(const Report& report) {
  v1::Fault fault;
  fault.set_kind(kind_of(report));
  std::string message;
  for (const std::string_view line : report) {
    if (line.starts_with("Saved host") || line.starts_with("Host Frame")) break;
    if (!line.starts_with("Device Frame")) message.append(message.empty() ? "" : " ").append(line);
    const auto place = place_in(line);
    if (place && fault.lines_size() < kMostLines) *fault.add_lines() = *place;
  }
  for (const std::string_view level : {"Error: ", "ERROR: ", "Warning: ", "WARNING: "}) {
    if (message.starts_with(level)) message.erase(0, level.size());
  }
  if (message.size() > kLongestMessage) message = message.substr(0, kLongestMessage) + "...";
  fault.set_message(message);
  return fault;
}

}  // namespace

std::vector<v1::Fault> read_sanitizer_log(std::string_view log) {
  std::vector<v1::Fault> faults;
  std::optional<v1::Fault> trouble;
  std::optional<std::string_view> summary;
  for (const Report& report : split_into_reports(log)) {
    const std::string_view headline = report.front();
    // Device code may cope with a malloc that fails.
    if (headline == "COMPUTE-SANITIZER" || headline.starts_with("Malloc/Free Warning")) continue;
    if (headline.starts_with("ERROR SUMMARY: ") || headline.starts_with("RACECHECK SUMMARY: ")) {
      if (!summary) summary = headline;
      continue;
    }
    v1::Fault fault = fault_of(report);
    if (fault.kind() == v1::Fault::TOOL_ERROR) {
      if (!trouble) trouble = std::move(fault);
    } else if (std::none_of(faults.begin(), faults.end(),
                            [&](const v1::Fault& known) { return known.kind() == fault.kind(); })) {
      faults.push_back(std::move(fault));
    }
  }
  if (!faults.empty()) return faults;
  if (trouble) return {*trouble};
  if (!summary) return {tool_fault("it ended without a summary")};
  if (contains(*summary, "SUMMARY: 0 ")) return {};
  return {tool_fault("it counted errors that it did not show: " +
                     std::string(summary->substr(0, kLongestMessage / 2)))};
}

}  // namespace sil::tools
