#include "target-agent/emulator/checks/line_counts.h"

#include <map>
#include <utility>

namespace sil::emulator {

LineCounts::LineCounts(v1::BranchTable table)
    : table_(std::move(table)),
      lines_(table_.statements_size()),
      branches_(table_.conditions_size()) {}

void LineCounts::report(v1::RunResult& result) {
  // By file, then by number.
  std::map<unsigned, std::map<unsigned, v1::FileCoverage::Line>> files;
  for (std::size_t i = 0; const v1::BranchTable::Statement& statement : table_.statements()) {
    const std::uint64_t count = std::exchange(lines_[i++], 0);
    if (count == 0 && statement.may_be_discarded()) continue;
    v1::FileCoverage::Line& line = files[statement.file()][statement.line()];
    line.set_count(line.count() + count);
  }
  for (std::size_t i = 0; const v1::BranchTable::Condition& condition : table_.conditions()) {
    const auto [held, failed] = std::exchange(branches_[i++], {});
    auto& lines = files[condition.file()];
    if (!condition.is_branch() || (held + failed == 0 && !lines.contains(condition.line())))
      continue;
    // No statement starts on the later lines of a long condition.
    const auto [line, is_new] = lines.try_emplace(condition.line());
    if (is_new) line->second.set_count(held + failed);
    line->second.add_branches(held);
    line->second.add_branches(failed);
  }
  for (auto& [file, lines] : files) {
    v1::FileCoverage& told = *result.add_coverage();
    told.set_file(table_.files(static_cast<int>(file)));
    for (auto& [number, line] : lines) {
      line.set_number(number);
      if (line.count() > 0 || !has_reported_) *told.add_lines() = std::move(line);
    }
  }
  has_reported_ = true;
}

}  // namespace sil::emulator
