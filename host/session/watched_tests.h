#pragma once

#include "host/plan/selection.h"
#include "host/session/options.h"
#include "host/session/watched_files.h"

namespace sil::session {

// The selected tests as their files now are, and the results that still stand.
class WatchedTests {
 public:
  WatchedTests(std::vector<std::string> paths, const Options& options)
      : paths_(std::move(paths)), options_(options) {}

  // Reads the suites again, and drops the results that changes have outdated. Returns whether that
  // has changed anything. Throws InputError.
  bool refresh();

  // The tests that have no result.
  [[nodiscard]] std::vector<plan::PlannedTest> due(bool accept_drafts) const;

  // Keeps the results, but for drafts and those whose files have changed since refresh(). Returns
  // false if it has dropped one for a change that files() may not tell of.
  bool keep(const std::vector<TestResult>& results);

  // All that stand, in the order of the tests.
  [[nodiscard]] std::vector<TestResult> results() const;
  [[nodiscard]] bool has_all_results() const;

  [[nodiscard]] const WatchedFiles& files() const { return watched_; }

 private:
  struct Entry {
    plan::PlannedTest planned;
    // Of its keys, and of the files that those name.
    std::string digest;
    Files named;
    // What its latest run has used besides.
    os::Dependencies used;
    std::optional<TestResult> result;
    // Of its latest run, without the wait for builds.
    std::optional<double> seconds;
  };

  std::vector<Entry> read();
  [[nodiscard]] Files all_files(const std::vector<Entry>& entries) const;

  const std::vector<std::string> paths_;
  const Options& options_;
  std::vector<Entry> entries_;
  WatchedFiles watched_;
};

}  // namespace sil::session
