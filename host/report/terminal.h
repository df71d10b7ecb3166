#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include "host/result/result.h"

namespace sil::report {

// Reports a run as it happens. Any thread may call it. It reads NO_COLOR and TERM when it is made.
class Terminal {
 public:
  using Time = std::chrono::steady_clock::time_point;

  // `width` is in columns; 0 if unknown.
  Terminal(std::ostream& out, bool is_terminal, unsigned width,
           std::function<Time()> now = std::chrono::steady_clock::now);

  // `name_width` is the length of the longest test name, to align the columns.
  void start(const TargetInfo& target, std::size_t test_count, std::size_t name_width = 24);
  // Before start(). Otherwise a test's kernels and bottlenecks are shown only with its samples.
  void show_timelines() { shows_timelines_ = true; }
  // Cheap enough to call for every case. `cases_total` is 0 while the test is being built.
  void progress(std::string_view test_name, std::size_t cases_done, std::size_t cases_total);
  // A line of its own, at any time.
  void note(std::string_view text);
  // May be called every second. It is shown in place of progress.
  void waiting(unsigned clients_ahead);
  void test_finished(const TestResult& test);
  // The same for a whole program, after all that it has printed, unchanged.
  void program_finished(TestResult test);
  void finish(const RunResult& run);
  // All of a run that is over, from start() to finish().
  void replay(const RunResult& run);

 private:
  // Replaces the live line, if there is one.
  void write(std::string_view text);

  std::mutex mutex_;
  std::ostream& out_;
  const bool live_;
  const bool colour_;
  const unsigned width_;
  const std::function<Time()> now_;
  Time last_output_;
  std::optional<Time> last_waiting_;
  bool is_local_ = false;
  bool shows_timelines_ = false;
  bool live_line_shown_ = false;
  // The output ends with an empty line.
  bool spaced_ = false;
  std::size_t test_count_ = 0;
  std::size_t tests_finished_ = 0;
  std::size_t name_width_ = 24;
  std::optional<std::string> suite_;
};

}  // namespace sil::report
