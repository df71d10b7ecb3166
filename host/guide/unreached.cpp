#include "host/guide/unreached.h"

#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "host/code/kind.h"

namespace sil::guide {
namespace {

constexpr std::size_t kMostListedStretches = 30;

std::string name_of_file(const std::string& file) {
  return std::filesystem::path(file).filename().string();
}

// "a.cu:3, 7-9, b.cuh:12".
std::string list_of_lines(const Coverage& lines) {
  std::vector<std::string> stretches;
  for (const auto& [file, numbers] : lines.files) {
    for (auto next = numbers.begin(); next != numbers.end();) {
      std::string text = next == numbers.begin() ? name_of_file(file) + ":" : "";
      const unsigned first = next->first;
      unsigned last = first;
      while (++next != numbers.end() && next->first == last + 1) ++last;
      text += first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
      stretches.push_back(std::move(text));
    }
  }
  if (const std::size_t count = stretches.size(); count > kMostListedStretches) {
    stretches.resize(kMostListedStretches);
    stretches.push_back(fmt::format("and {} more", count - kMostListedStretches));
  }
  return fmt::format("{}", fmt::join(stretches, ", "));
}

}  // namespace

void Unreached::add(const Reach& of_build) {
  const target::BranchTable& table = of_build.table();
  // Arms that share their lines are told apart by their order.
  std::map<Arm, unsigned> earlier;
  for (std::uint32_t index = 0; index < table.conditions.size(); ++index) {
    const target::Condition& condition = table.conditions[index];
    for (const Goal goal : {Goal{index, false}, Goal{index, true}}) {
      const target::LineSpan lines = goal.holds ? condition.if_true : condition.if_false;
      if (lines.first == 0) continue;
      Arm arm{condition.file, lines.first, lines.last};
      arm.order = earlier[arm]++;
      if (of_build.has_reached(goal)) reached_.insert(arm);
      if (of_build.is_missed(goal)) missed_.insert(arm);
    }
  }
  unfollowed_files_.insert(table.unfollowed_files.begin(), table.unfollowed_files.end());
}

std::vector<std::string> Unreached::notes(const suite::Test& test) const {
  if (has_unknown_)
    return {
        "The code runs only as PTX, so no inputs were sought for its branches, and accesses that "
        "nvcc has optimised away were not checked."};
  Coverage missed;
  for (const Arm& arm : missed_) {
    if (reached_.contains(arm)) continue;
    for (unsigned line = arm.first; line <= arm.last; ++line) missed.add(arm.file, line, {});
  }
  code::kind_of(test).trim(missed);
  std::vector<std::string> notes;
  if (!missed.files.empty())
    notes.push_back(fmt::format("No case reached the device code at {}.", list_of_lines(missed)));
  for (const std::string& file : unfollowed_files_) {
    notes.push_back(
        fmt::format("The branches in {} could not be followed, so no inputs were sought for them.",
                    name_of_file(file)));
  }
  return notes;
}

}  // namespace sil::guide
