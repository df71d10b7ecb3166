#include "host/cli/watched_tests.h"

#include <algorithm>

#include "host/cli/command.h"
#include "host/cli/selected_tests.h"
#include "host/reference/script.h"
#include "host/support/input_error.h"
#include "target-agent/os/flag_files.h"
#include "target-agent/os/system.h"

namespace sil::cli {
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

}  // namespace

Files WatchedTests::other_files_of(const suite::Test& test) const {
  const std::vector<std::string> named = os::files_named_by(test.flags);
  Files files(named.begin(), named.end());
  for (const auto& [purpose, function] : test.helpers) {
    const auto imported = imports_.find(function.file.parent_path());
    if (function.is_script() && imported != imports_.end())
      files.insert(imported->second.begin(), imported->second.end());
  }
  for (const fs::path& recording : os::entries_of(options_.recordings))
    files.insert(fs::absolute(recording));
  return files;
}

Files WatchedTests::all_files(const std::vector<Entry>& entries) const {
  Files all = files_under(options_.paths, true);
  for (const Entry& entry : entries) {
    all.merge(other_files_of(entry.planned.test));
    // A file that appears may be a header that was missing.
    all.insert(entry.planned.test.include.begin(), entry.planned.test.include.end());
    for (const fs::path& file : entry.dependencies.files) all.insert({file, file.parent_path()});
  }
  return all;
}

// A file is watched from before it was read, so a new one has all read again.
std::vector<WatchedTests::Entry> WatchedTests::read() {
  for (bool is_last_try = false;;) {
    changed_.merge(watched_.take_changes());
    try {
      std::vector<Entry> entries;
      target::SourceFiles sources;
      for (runner::PlannedTest& planned : selected_tests(options_)) {
        runner::Dependencies dependencies = runner::dependencies_of(planned, sources);
        entries.push_back({std::move(planned), std::move(dependencies)});
      }
      if (!watched_.watch(all_files(entries))) return entries;
    } catch (const InputError&) {
      // Any file may be the one that mends it.
      Files all = all_files(entries_);
      all.merge(files_under(options_.paths, false));
      if (!watched_.watch(all) || std::exchange(is_last_try, true)) throw;
    }
  }
}

void WatchedTests::restart_interpreters() {
  for (const fs::path& file : changed_) {
    if (file.extension() == ".py" || file.extension() == ".m")
      reference::Interpreter::forget_those_of(file.parent_path());
  }
  for (const auto& [folder, files] : imports_) {
    if (has_any(changed_, files)) reference::Interpreter::forget_those_of(folder);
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
    if (earlier.dependencies.digest != entry.dependencies.digest ||
        has_any(changed_, other_files_of(test)) || !earlier.result) {
      continue;
    }
    entry.result = std::move(earlier.result);
    entry.result->line = test.line;
    entry.result->resumed = true;
  }
  restart_interpreters();
  changed_.clear();
  entries_ = std::move(entries);
  return !known.empty() || !has_all_results();
}

std::vector<runner::PlannedTest> WatchedTests::due(bool accept_drafts) const {
  std::vector<runner::PlannedTest> tests;
  for (const Entry& entry : entries_) {
    if (entry.result) continue;
    tests.emplace_back(entry.planned).accepts_draft =
        accept_drafts && entry.seconds && *entry.seconds < kLongestDraftedSeconds;
  }
  return tests;
}

void WatchedTests::note_imports(const suite::Test& test) {
  for (const auto& [purpose, function] : test.helpers) {
    if (!function.is_script()) continue;
    for (const fs::path& file : reference::files_used_by({test, purpose, [] { return false; }})) {
      // Another kind may be one that the script writes, and would then start it again and again.
      if (file.extension() == function.file.extension())
        imports_[function.file.parent_path()].insert(file);
    }
  }
}

void WatchedTests::keep(const std::vector<TestResult>& results) {
  std::map<Name, const TestResult*> by_name;
  for (const TestResult& result : results) by_name[name_of(result)] = &result;
  const Files saved = watched_.changes();
  for (Entry& entry : entries_) {
    if (entry.result) continue;
    const suite::Test& test = entry.planned.test;
    note_imports(test);
    const auto found = by_name.find(name_of(test));
    if (found == by_name.end() || found->second->is_draft) continue;
    entry.seconds = found->second->seconds - found->second->build_seconds;
    if (!has_any(saved, entry.dependencies.files) && !has_any(saved, other_files_of(test)))
      entry.result = *found->second;
  }
  watched_.watch(all_files(entries_));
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

}  // namespace sil::cli
