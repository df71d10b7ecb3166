#include "host/report/details.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace sil::report {
namespace {

constexpr std::size_t kLabelWidth = 9;
constexpr std::size_t kMostElements = 5;
constexpr std::size_t kLongestDetail = 1000;

std::string with_digits(const Number& number, int digits) {
  if (const auto* real = std::get_if<double>(&number)) return fmt::format("{:.{}g}", *real, digits);
  return std::visit([](auto value) { return fmt::format("{}", value); }, number);
}

long double widened(const Number& number) {
  return std::visit([](auto value) { return static_cast<long double>(value); }, number);
}

using ElementRow = std::array<std::string, 5>;

ElementRow row_of(const Element& element, const std::string& array, bool has_step) {
  // Nine digits tell floats apart; doubles may need all of theirs.
  const long double error = std::fabs(widened(element.got) - widened(element.want));
  const int digits = error > 0 && error < 5e-8L * std::fabs(widened(element.want)) ? 17 : 9;
  std::string place = array;
  for (std::size_t axis = has_step ? 1 : 0; axis < element.index.size(); ++axis) {
    place += fmt::format("[{}]", element.index[axis]);
  }
  return {place, with_digits(element.got, digits), with_digits(element.want, digits),
          fmt::format("{:.3g}", static_cast<double>(error)),
          fmt::format("{:.3g}", element.allowance)};
}

class Writer {
 public:
  Writer(const TestResult& test, const Style& style, Detail detail)
      : test_(test), style_(style), detail_(detail) {}

  std::vector<std::string> write() {
    const std::size_t shown = std::min(test_.findings.size(), detail_.findings);
    for (std::size_t i = 0; i < shown; ++i) {
      if (i > 0) lines_.emplace_back();
      write_finding(test_.findings[i]);
    }
    if (shown > 1) lines_.emplace_back();
    write_left_out(shown);
    for (const std::string& note : test_.notes) write_field("note", note);
    if (!test_.saved.empty()) write_line("arrays", printable(test_.saved));
    if (!test_.repeat.empty()) write_line("repeat", style_.bold(printable(test_.repeat)));
    return std::move(lines_);
  }

 private:
  void write_line(std::string_view label, std::string_view text) {
    const std::string gap(kLabelWidth - label.size(), ' ');
    lines_.push_back(fmt::format("  {}{}{}", style_.dim(label), gap, text));
  }

  [[nodiscard]] std::vector<std::string> first_lines(std::string_view text) const {
    std::vector<std::string> lines = printable_lines(text);
    if (lines.size() > detail_.lines + 1) {
      const std::size_t more = lines.size() - detail_.lines;
      lines.resize(detail_.lines);
      lines.push_back("... and " + counted(more, "more line"));
    }
    for (std::string& line : lines) line = shortened(line, kLongestDetail);
    return lines;
  }

  void write_field(std::string_view label, std::string_view text, const std::string& margin = "") {
    for (const std::string& line : first_lines(text)) {
      write_line(label, margin + line);
      label = "";
    }
  }

  void write_finding(const Finding& finding) {
    const std::vector<std::string> message = first_lines(finding.message);
    lines_.push_back(style_.of(verdict_of(finding.kind), name_of(finding.kind)));
    if (!finding.argument.empty()) lines_.back() += " in " + printable(finding.argument);
    if (!message.empty()) lines_.back() += ": " + message[0];
    for (std::size_t i = 1; i < message.size(); ++i) lines_.push_back("  " + message[i]);

    const CaseResult* found = test_.find_case(finding.case_id);
    const bool known = found != nullptr;
    const bool first_mention = described_.insert(finding.case_id).second;
    if (known && first_mention) {
      write_case(*found);
    } else if (!finding.case_id.empty()) {
      write_line("case", printable(finding.case_id));
    }
    for (const SourceLine& line : finding.lines) {
      write_line("at",
                 printable(line.file) + (line.line == 0 ? "" : fmt::format(":{}", line.line)));
    }
    if (!finding.elements.empty()) write_elements(finding);
    for (const std::string& hint : finding.hints) write_field("hint", hint);
    if (known && first_mention) write_field("printed", found->printed, style_.dim("| "));
  }

  void write_case(const CaseResult& result) {
    std::string text = printable(result.id);
    for (const auto& [name, value] : result.params) {
      const bool first = &name == &result.params.front().first;
      text += fmt::format("{}{} = {}", first ? " with " : ", ", printable(name), text_of(value));
    }
    write_line("case", text);
    std::vector<std::string> inputs;
    inputs.reserve(result.inputs.size());
    for (const auto& [name, source] : result.inputs)
      inputs.push_back(fmt::format("{} = {}", name, source));
    write_field("inputs", fmt::format("{}", fmt::join(inputs, ", ")));
  }

  void write_elements(const Finding& finding) {
    std::vector<ElementRow> rows = {{"element", "got", "want", "error", "allowance"}};
    for (std::size_t i = 0; i < std::min(finding.elements.size(), kMostElements); ++i) {
      rows.push_back(
          row_of(finding.elements[i], printable(finding.argument), finding.step.has_value()));
    }
    std::array<std::size_t, 5> widths{};
    for (const ElementRow& row : rows) {
      for (std::size_t i = 0; i < row.size(); ++i)
        widths[i] = std::max(widths[i], width_of(row[i]));
    }
    for (const ElementRow& row : rows) {
      std::string text = padded(row[0], widths[0]);
      for (std::size_t i = 1; i < row.size(); ++i)
        text += fmt::format("   {:>{}}", row[i], widths[i]);
      const bool heading = &row == rows.data();
      write_line(heading ? "worst" : "", heading ? style_.dim(text) : text);
    }
  }

  void write_left_out(std::size_t shown) {
    std::vector<std::string> parts;
    if (shown < test_.findings.size()) {
      std::set<std::string_view> kinds;
      for (std::size_t i = shown; i < test_.findings.size(); ++i)
        kinds.insert(name_of(test_.findings[i].kind));
      parts.push_back(fmt::format("{} ({})", counted(test_.findings.size() - shown, "more finding"),
                                  fmt::join(kinds, ", ")));
    }
    if (test_.cases_not_run > 0) parts.push_back(counted(test_.cases_not_run, "case") + " not run");
    write_field("also", fmt::format("{}", fmt::join(parts, "; ")));
  }

  const TestResult& test_;
  const Style& style_;
  Detail detail_;
  std::vector<std::string> lines_;
  std::set<std::string> described_;
};

}  // namespace

std::vector<std::string> details_of(const TestResult& test, const Style& style, Detail detail) {
  return Writer(test, style, detail).write();
}

}  // namespace sil::report
