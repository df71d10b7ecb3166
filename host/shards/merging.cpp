#include "host/shards/merging.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "host/support/input_error.h"
#include "host/timing/samples.h"

namespace sil::shards {
namespace {

constexpr std::size_t kMostNamed = 20;

const Shard& shard_of(const Part& part) {
  const std::optional<Shard>& shard = part.runs.at(0).shard;
  if (!shard || shard->index == 0 || shard->index > shard->count)
    throw InputError(part.file + " is not of a shard; the run needs --shard I/N");
  return *shard;
}

// They are sorted by their numbers.
void check_numbers(const std::vector<Part>& parts) {
  const unsigned count = shard_of(parts.at(0)).count;
  std::set<unsigned> present;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Shard& shard = shard_of(parts[i]);
    if (shard.count != count) {
      throw InputError(fmt::format("{} is one of {} shards, but {} is one of {}", parts[0].file,
                                   count, parts[i].file, shard.count));
    }
    if (!present.insert(shard.index).second) {
      throw InputError(fmt::format("shard {} of {} is given twice: in {} and in {}", shard.index,
                                   count, parts[i - 1].file, parts[i].file));
    }
  }
  std::vector<unsigned> missing;
  for (unsigned index = 1; index <= count && missing.size() < kMostNamed; ++index) {
    if (!present.contains(index)) missing.push_back(index);
  }
  if (missing.empty()) return;
  throw InputError(fmt::format(missing.size() == 1 ? fmt::runtime("shard {}{} of {} is missing")
                                                   : fmt::runtime("shards {}{} of {} are missing"),
                               fmt::join(missing, ", "),
                               present.size() + missing.size() < count ? " and more" : "", count));
}

// A shard that was refused before it had dealt has no plan, and no test.
void check_plans(const std::vector<Part>& parts) {
  const Part* first = nullptr;
  for (const Part& part : parts) {
    const auto is_on_same_board = [](const RunResult& a, const RunResult& b) {
      return a.target.board == b.target.board;
    };
    const bool has_same_boards =
        part.runs.size() == parts[0].runs.size() &&
        (part.runs.size() == 1 ||
         std::equal(part.runs.begin(), part.runs.end(), parts[0].runs.begin(), is_on_same_board));
    if (!has_same_boards)
      throw InputError(
          fmt::format("{} and {} are not of the same boards", parts[0].file, part.file));
    if (shard_of(part).plan.empty() && !part.runs[0].complete && part.runs[0].tests.empty())
      continue;
    if (first == nullptr) first = &part;
    if (shard_of(part).plan == shard_of(*first).plan) continue;
    throw InputError(
        fmt::format("{} and {} are shards of different runs. All need the same release of silpil, "
                    "the same suites "
                    "and sources, the same options and the same baseline",
                    first->file, part.file));
  }
}

void check_targets(const std::vector<Part>& parts, std::size_t board) {
  bool is_timed = false;
  for (const Part& part : parts) {
    for (const TestResult& test : part.runs[board].tests) is_timed |= test.method.is_sampled();
  }
  const Part* first = nullptr;
  const auto likeness_in = [&](const Part& part) {
    return timing::likeness_of(part.runs[board].target, is_timed);
  };
  for (const Part& part : parts) {
    if (part.runs[board].target.kind.empty()) continue;
    if (first == nullptr) first = &part;
    if (likeness_in(part) == likeness_in(*first)) continue;
    throw InputError(
        fmt::format("only like devices can share a run, but {} is from {} and {} from {}",
                    first->file, likeness_in(*first), part.file, likeness_in(part)));
  }
}

void add(RunResult& part, const std::string& label, RunResult& whole) {
  if (whole.target.kind.empty()) whole.target = part.target;
  if (whole.baseline.empty()) whole.baseline = part.baseline;
  whole.seconds = std::max(whole.seconds, part.seconds);
  whole.target_lost |= part.target_lost;
  if (!part.complete) {
    whole.complete = false;
    whole.problem +=
        fmt::format("{}{}: {}", whole.problem.empty() ? "" : "\n", label, part.problem);
  }
  for (const std::string& note : part.notes)
    whole.notes.push_back(fmt::format("{} ({})", note, label));
  for (TestResult& test : part.tests) {
    // Each shard may have had a board of its own.
    if (test.ran_on.empty()) test.ran_on = part.target.board;
    whole.tests.push_back(std::move(test));
  }
}

RunResult merge_board(std::vector<Part>& parts, std::size_t board) {
  check_targets(parts, board);
  RunResult whole{.seed = parts[0].runs[board].seed};
  for (Part& part : parts) {
    const std::string label = fmt::format("shard {}", shard_of(part).index);
    add(part.runs[board], label, whole);
  }
  const auto place_of = [](const TestResult& test) {
    return std::tuple(std::filesystem::path(test.suite), test.line, test.name);
  };
  std::sort(whole.tests.begin(), whole.tests.end(),
            [&](const TestResult& a, const TestResult& b) { return place_of(a) < place_of(b); });
  if (const std::size_t all = shard_of(parts[0]).tests;
      whole.complete && whole.tests.size() != all) {
    throw InputError(
        fmt::format("the shards hold {} tests, but their run had {}", whole.tests.size(), all));
  }
  return whole;
}

}  // namespace

std::vector<RunResult> merge(std::vector<Part> parts) {
  std::stable_sort(parts.begin(), parts.end(), [](const Part& a, const Part& b) {
    return shard_of(a).index < shard_of(b).index;
  });
  check_numbers(parts);
  check_plans(parts);
  std::vector<RunResult> runs;
  runs.reserve(parts[0].runs.size());
  for (std::size_t board = 0; board < parts[0].runs.size(); ++board)
    runs.push_back(merge_board(parts, board));
  return runs;
}

}  // namespace sil::shards
