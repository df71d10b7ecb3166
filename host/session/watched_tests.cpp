#include "host/session/watched_tests.h"

#include <algorithm>

#include "host/schedule/recipe.h"
#include "host/session/selection.h"
#include "host/support/input_error.h"

namespace sil::session {
namespace {
namespace fs = std::filesystem;

// A draft is run twice, which is worth half a second's gain only for a short test.
constexpr double kLongestDraftedSeconds = 3;

bool has_any(const Files& files, const Files& of) {
  return std::any_of(of.begin(), of.end(),
                     [&](const fs::path& file) { return files.contains(file); });
}

using Name = std::pair<std::string, std::string>;

template <class Test>
Name name_of(const Test& test) {
  return {test.suite, test.name};
}

// Sources, helpers and data.
Files files_named_by(const suite::Test& test, const schedule::Recipe& recipe) {
  Files files;
  for (const schedule::Recipe::Group& group : recipe.groups) {
    for (const auto& [file, digest] : group.build.files) files.insert(file);
  }
  for (const auto& [purpose, function] : test.helpers) files.insert(function.file);
  for (const suite::Argument& argument : test.arguments) {
    for (const suite::Source& source : argument.inputs) files.insert(source.file);
    if (argument.expected) files.insert(argument.expected->file);
  }
  files.erase("");
  return files;
}

}  // namespace

Files WatchedTests::all_files(const std::vector<Entry>& entries) const {
  Files all = files_under(paths_, true);
  for (const Entry& entry : entries) {
    // A file that appears may be one that the code lacked.
    for (const fs::path& file : entry.named) all.insert({file, file.parent_path()});
    for (const auto& [path, state] : entry.used.states()) {
      all.insert(os::Dependencies::is_of_parent(state) ? fs::path(path).parent_path()
                                                       : fs::path(path));
    }
  }
  return all;
}

// A file is watched from before it was read, so a new one has all read again.
std::vector<WatchedTests::Entry> WatchedTests::read() {
  for (bool is_last_try = false;;) {
    watched_.take_changes();
    try {
      std::vector<Entry> entries;
      code::SourceFiles sources;
      std::map<Name, const Entry*> known;
      for (const Entry& entry : entries_) known[name_of(entry.planned.test)] = &entry;
      for (plan::PlannedTest& planned : tests_at(paths_, options_)) {
        const schedule::Recipe recipe(planned, sources);
        Entry entry{.digest = planned.test.definition + recipe.code,
                    .named = files_named_by(planned.test, recipe)};
        if (const auto before = known.find(name_of(planned.test)); before != known.end())
          entry.used = before->second->used;
        entry.planned = std::move(planned);
        entries.push_back(std::move(entry));
      }
      if (!watched_.watch(all_files(entries))) return entries;
    } catch (const InputError&) {
      // Any file may be the one that mends it.
      Files all = all_files(entries_);
      all.merge(files_under(paths_, false));
      if (!watched_.watch(all) || std::exchange(is_last_try, true)) throw;
    }
  }
}

bool WatchedTests::refresh() {
  std::vector<Entry> entries = read();
  std::map<Name, Entry*> known;
  for (Entry& entry : entries_) known[name_of(entry.planned.test)] = &entry;
  for (Entry& entry : entries) {
    const suite::Test& test = entry.planned.test;
    const auto before = known.extract(name_of(test));
    if (before.empty()) continue;
    Entry& earlier = *before.mapped();
    entry.seconds = earlier.seconds;
    if (earlier.digest != entry.digest || !earlier.result || !entry.used.is_current()) continue;
    entry.result = std::move(earlier.result);
    entry.result->line = test.line;
    entry.result->resumed = true;
  }
  entries_ = std::move(entries);
  return !known.empty() || !has_all_results();
}

std::vector<plan::PlannedTest> WatchedTests::due(bool accept_drafts) const {
  std::vector<plan::PlannedTest> tests;
  for (const Entry& entry : entries_) {
    if (entry.result) continue;
    tests.emplace_back(entry.planned).accepts_draft =
        accept_drafts && entry.seconds && *entry.seconds < kLongestDraftedSeconds;
  }
  return tests;
}

bool WatchedTests::keep(const std::vector<TestResult>& results) {
  std::map<Name, const TestResult*> by_name;
  for (const TestResult& result : results) by_name[name_of(result)] = &result;
  const Files saved = watched_.changes();
  std::vector<Entry*> kept;
  for (Entry& entry : entries_) {
    const auto found = by_name.find(name_of(entry.planned.test));
    if (entry.result || found == by_name.end() || found->second->is_draft) continue;
    entry.seconds = found->second->seconds - found->second->build_seconds;
    entry.used = found->second->dependencies.value_or(os::Dependencies());
    if (has_any(saved, entry.named)) continue;
    entry.result = *found->second;
    kept.push_back(&entry);
  }
  // Tests that share a file which they change would otherwise outdate each other for ever.
  Files rewritten;
  for (const Entry* entry : kept) {
    for (const fs::path& file : entry->used.rewritten()) rewritten.insert(file);
  }
  for (Entry& entry : entries_) {
    for (const fs::path& file : entry.used.rewritten()) {
      if (rewritten.contains(file)) entry.used.add_rewritten(file);
    }
  }
  watched_.expect_changes_in(rewritten);
  // A file that is watched only from now on may have changed since it was used.
  watched_.watch(all_files(entries_));
  bool all_stand = true;
  for (Entry* entry : kept) {
    if (entry->used.is_current()) continue;
    entry->result.reset();
    all_stand = false;
  }
  return all_stand;
}

std::vector<TestResult> WatchedTests::results() const {
  std::vector<TestResult> all;
  for (const Entry& entry : entries_) {
    if (entry.result) all.push_back(*entry.result);
  }
  return all;
}

bool WatchedTests::has_all_results() const {
  return std::all_of(entries_.begin(), entries_.end(),
                     [](const Entry& entry) { return entry.result.has_value(); });
}

}  // namespace sil::session
