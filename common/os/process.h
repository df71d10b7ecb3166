#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace sil::os {

struct Command {
  // The first is searched in PATH. No shell sees them.
  std::vector<std::string> arguments;
  // Set on top of our own environment.
  std::map<std::string, std::string> environment;
  // Empty for the current one.
  std::filesystem::path folder;
  // A group of this session to join, or 0 for a new one. Then only the child itself is ever killed.
  pid_t process_group = 0;
};

struct ExitStatus {
  int code = 0;
  int signal = 0;

  [[nodiscard]] bool succeeded() const { return code == 0 && signal == 0; }
  // "exit code 3", "signal 11 (Segmentation fault)".
  [[nodiscard]] std::string text() const;
};

// A child in a process group of its own. The destructor kills the group and reaps the child.
class Process {
 public:
  // `descriptors` maps the child's numbers to ours. Its input is /dev/null unless given.
  // Throws std::system_error if the program can't be started.
  Process(const Command& command, const std::map<int, int>& descriptors);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { kill(); }

  [[nodiscard]] pid_t id() const { return id_; }

  // Once the child has ended, kills what remains of its group.
  std::optional<ExitStatus> wait_for(std::chrono::milliseconds limit);
  ExitStatus kill();

 private:
  pid_t id_ = 0;
  std::optional<ExitStatus> status_;
  // These two are for --verbose.
  std::string name_;
  std::chrono::steady_clock::time_point start_;
};

struct Finished {
  ExitStatus status;
  // The start of stdout and stderr, together.
  std::string output;
  bool timed_out = false;
};

// Runs to the end. It is killed when `limit` passes or `cancelled`, asked ten times a second, says
// so.
Finished run(const Command& command, std::chrono::milliseconds limit,
             const std::function<bool()>& cancelled = {});

}  // namespace sil::os
