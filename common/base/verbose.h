#pragma once

#include <atomic>
#include <chrono>
#include <concepts>
#include <string>
#include <string_view>

// The log of `--verbose`, on standard error. Texts are given as functions, which are called only
// if the log is on, so one that is off costs the test of a flag. Any thread may use it.
namespace sil::verbose {

namespace detail {
inline std::atomic<bool> is_on = false;
void write(std::string_view text);
}  // namespace detail

// Before any thread starts. Each line will name `speaker`: "[14:02:31.207 host] ...".
void turn_on(std::string speaker);

inline bool is_on() { return detail::is_on.load(std::memory_order_relaxed); }

void say(const std::invocable auto& text) {
  if (is_on()) detail::write(text());
}

// If `line` is from another program's log, adds it to ours as said by `speaker`, and returns true.
bool pass_on(std::string_view line, std::string_view speaker);

// "1.204 s".
std::string duration_text(std::chrono::duration<double> duration);

// When it ends, says how long it has lasted: "reading the suites took 0.004 s".
class Step {
 public:
  explicit Step(const std::invocable auto& name) {
    if (!is_on()) return;
    name_ = name();
    start_ = std::chrono::steady_clock::now();
  }
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  ~Step() {
    say([&] {
      return name_ + " took " + duration_text(std::chrono::steady_clock::now() - start_);
    });
  }

 private:
  std::string name_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace sil::verbose
