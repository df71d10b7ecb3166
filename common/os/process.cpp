#include "common/os/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

#include "common/base/shell_word.h"
#include "common/base/verbose.h"
#include "common/os/descriptor.h"

namespace sil::os {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::size_t kOutputLimit = 1 << 20;

std::vector<std::string> environment_with(const std::map<std::string, std::string>& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!changes.contains(std::string(*entry, std::strcspn(*entry, "=")))) {
      entries.emplace_back(*entry);
    }
  }
  for (const auto& [name, value] : changes) entries.emplace_back(name).append("=").append(value);
  return entries;
}

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// As it could be typed into a shell.
std::string line_of(const Command& command) {
  std::string line = command.folder.empty() ? "" : "cd " + shell_word(command.folder) + " && ";
  for (const auto& [name, value] : command.environment)
    line.append(name).append("=").append(shell_word(value)).append(" ");
  for (const std::string& argument : command.arguments) line += shell_word(argument) + " ";
  line.pop_back();
  return line;
}

}  // namespace

std::string ExitStatus::text() const {
  if (signal == 0) return "exit code " + std::to_string(code);
  return "signal " + std::to_string(signal) + " (" + ::strsignal(signal) + ")";
}

Process::Process(const Command& command, const std::map<int, int>& descriptors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // Moved out of the way first, since one's source may be another's destination.
  std::vector<Descriptor> moved;
  for (const auto& [theirs, ours] : descriptors) {
    moved.emplace_back(::fcntl(ours, F_DUPFD_CLOEXEC, descriptors.rbegin()->first + 1));
    posix_spawn_file_actions_adddup2(&actions, moved.back().get(), theirs);
  }

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setpgroup(&attributes, command.process_group);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  // glibc 2.27, on JetPack 4, has no spawn action that changes folder.
  std::vector<std::string> arguments;
  if (!command.folder.empty()) arguments = {"env", "-C", command.folder.string(), "--"};
  arguments.insert(arguments.end(), command.arguments.begin(), command.arguments.end());
  const std::vector<std::string> environment = environment_with(command.environment);
  const int error = ::posix_spawnp(&id_, arguments.at(0).c_str(), &actions, &attributes,
                                   pointers_to(arguments).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start " + arguments[0]);
  }
  if (!verbose::is_on()) return;
  name_ = std::filesystem::path(command.arguments[0]).filename();
  start_ = Clock::now();
  verbose::say([&] { return "process " + std::to_string(id_) + ": " + line_of(command); });
}

std::optional<ExitStatus> Process::wait_for(std::chrono::milliseconds limit) {
  const auto deadline = Clock::now() + limit;
  for (auto pause = 50us; !status_; pause = std::min<std::chrono::microseconds>(pause * 2, 2ms)) {
    // Left unreaped, so that the group's id can't be reused before kill() signals it.
    siginfo_t info{};
    if (::waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0) {
      return kill();
    }
    if (Clock::now() >= deadline) break;
    std::this_thread::sleep_for(pause);
  }
  return status_;
}

ExitStatus Process::kill() {
  if (!status_) {
    ::kill(-id_, SIGKILL);
    ::kill(id_, SIGKILL);
    int raw = 0;
    TEMP_FAILURE_RETRY(::waitpid(id_, &raw, 0));
    status_ = WIFSIGNALED(raw) ? ExitStatus{0, WTERMSIG(raw)} : ExitStatus{WEXITSTATUS(raw), 0};
    verbose::say([&] {
      return "process " + std::to_string(id_) + " (" + name_ + ") ended with " + status_->text() +
             " after " + verbose::duration_text(Clock::now() - start_);
    });
  }
  return *status_;
}

Finished run(const Command& command, std::chrono::milliseconds limit,
             const std::function<bool()>& cancelled) {
  DescriptorPair pipe = make_pipe();
  Process child(command, {{STDOUT_FILENO, pipe.second.get()}, {STDERR_FILENO, pipe.second.get()}});
  pipe.second = {};

  Finished finished;
  const auto deadline = Clock::now() + limit;
  pollfd output{pipe.first.get(), POLLIN, 0};
  std::array<char, 16384> piece;
  for (bool open = true; open || !child.wait_for(100ms);) {
    finished.timed_out = Clock::now() >= deadline;
    if (finished.timed_out || (cancelled && cancelled())) break;
    if (!open || ::poll(&output, 1, 100) <= 0) continue;
    const ssize_t got = TEMP_FAILURE_RETRY(::read(output.fd, piece.data(), piece.size()));
    open = got > 0;
    if (open && finished.output.size() < kOutputLimit) finished.output.append(piece.data(), got);
  }
  finished.status = child.kill();
  return finished;
}

}  // namespace sil::os
