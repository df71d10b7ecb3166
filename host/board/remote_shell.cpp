#include "host/board/remote_shell.h"

#include <fmt/core.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "common/base/shell_word.h"
#include "common/os/relay.h"

namespace sil::board {
namespace {

using namespace std::chrono_literals;
using target::TargetLost;

constexpr std::size_t kLongestLine = 8192;
// Long enough to type a password. ssh itself notices a dead link much sooner.
constexpr auto kSilenceLimit = 3min;
// More than this between two answers is no greeting that came late.
constexpr std::size_t kMostForeignBytes = 64 << 10;

// It has no quotes, which a login script that reads a part of it could leave open.
constexpr std::string_view kFirstCommand = "echo silpil: started\n";
// A background process may keep the login's output open, so the shell tells of its own end.
constexpr std::string_view kTellOfEnd = "\ntrap 'echo silpil: ended' EXIT\n";

// A login that is slow to answer is offered an endless comment. ssh takes no more of it than its
// window of 2 MiB, unless something on the board is reading. If that were the shell, it would have
// answered first.
constexpr auto kTimeBeforeComment = 3s;
constexpr std::size_t kTakenOnlyByAReader = 3 << 20;
constexpr auto kTimeForAnswerUnderWay = 3s;
constexpr auto kTimeBeforeNote = 10s;

constexpr const char* kLoginScriptFix =
    "Keep that to interactive shells: put this line first in ~/.bashrc, or in the like file of the "
    "user's shell:\n  case $- in *i*) ;; *) return ;; esac";

// What ssh exits with for failures of its own.
constexpr int kSshFailed = 255;

os::Command ssh_command(const Board& board) {
  os::Command command{{"ssh"}};
  // The first value of an option counts, so the entry's can replace ours.
  command.arguments.insert(command.arguments.end(), board.ssh_options.begin(),
                           board.ssh_options.end());
  for (const char* option : {"ConnectTimeout=10", "ServerAliveInterval=3", "ServerAliveCountMax=3",
                             "ClearAllForwardings=yes", "RemoteCommand=none"}) {
    command.arguments.insert(command.arguments.end(), {"-o", option});
  }
  command.arguments.insert(command.arguments.end(), {"-T", "--", board.ssh, "sh"});
  // Only in our group may it ask at the terminal for a password, or about a host key.
  command.process_group = ::getpgrp();
  return command;
}

// As the user would type it.
std::string login_command(const Board& board) {
  std::string command = "ssh";
  for (const std::string& option : board.ssh_options) command += " " + shell_word(option);
  return command + " " + shell_word(board.ssh);
}

std::string text_on_intrusion(std::string printed) {
  printed.erase(0, printed.find_first_not_of("\r\n"));
  printed = printed.substr(0, std::min<std::size_t>(printed.find_first_of("\r\n"), 60));
  std::erase_if(printed, [](unsigned char c) { return c < ' ' || c > '~'; });
  return fmt::format(
      "A process that its login script started prints from the background{}, into the agent's "
      "connection. Send that process's output to /dev/null.\n{}",
      printed.empty() ? "" : fmt::format(" (\"{}\")", printed), kLoginScriptFix);
}

}  // namespace

RemoteShell::RemoteShell(const Board& board, std::function<bool()> cancelled)
    : login_(login_command(board)), cancelled_(std::move(cancelled)), errors_(board.name) {
  os::DescriptorPair sockets = os::make_socket_pair();
  socket_ = std::move(sockets.first);
  try {
    ssh_.emplace(ssh_command(board), std::map<int, int>{{STDIN_FILENO, sockets.second.get()},
                                                        {STDOUT_FILENO, sockets.second.get()},
                                                        {STDERR_FILENO, errors_.descriptor()}});
  } catch (const std::system_error& error) {
    throw TargetLost(std::string(error.what()) + "; install OpenSSH's client");
  }
}

RemoteShell::~RemoteShell() {
  ::shutdown(socket_.get(), SHUT_RDWR);
  ::shutdown(relayed_.get(), SHUT_RDWR);
  // At a prompt, ssh must be let restore the terminal.
  if (!ssh_->wait_for(cancelled_() ? 0s : 3s)) ::kill(ssh_->id(), SIGTERM);
  ssh_->wait_for(500ms);
}

short RemoteShell::poll_for(short events) {
  pollfd watched{socket_.get(), events, 0};
  TEMP_FAILURE_RETRY(::poll(&watched, 1, 100));
  if (cancelled_()) throw TargetLost("interrupted");
  return watched.revents;
}

std::size_t RemoteShell::send_some(std::string_view bytes) {
  const ssize_t sent =
      ::send(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent < 0 && errno != EAGAIN && errno != EINTR) throw TargetLost(abandon());
  return std::max<ssize_t>(sent, 0);
}

std::optional<std::string> RemoteShell::hear() {
  std::array<char, kLongestLine> piece;
  const ssize_t got = ::recv(socket_.get(), piece.data(), piece.size(), MSG_PEEK | MSG_DONTWAIT);
  if (got < 0 && (errno == EAGAIN || errno == EINTR)) return std::nullopt;
  if (got <= 0) throw TargetLost(abandon());
  heard_.append(piece.data(), got);
  const std::size_t mark = heard_.find(kMark);
  const std::size_t end = heard_.find('\n', mark);
  const std::size_t beyond = end == std::string::npos ? 0 : heard_.size() - end - 1;
  os::read_exactly(socket_.get(), piece.data(), got - beyond);
  if (end == std::string::npos) {
    bytes_heard_ += got;
    if (heard_.size() > kLongestLine) heard_.erase(0, heard_.size() - kLongestLine);
    return std::nullopt;
  }
  bytes_heard_ = 0;
  return std::exchange(heard_, {}).substr(mark + kMark.size(), end - mark - kMark.size());
}

std::size_t RemoteShell::taken_of(std::size_t sent) const {
  int queued = 0;
  if (::ioctl(socket_.get(), SIOCOUTQ, &queued) != 0) return 0;
  return sent - std::min<std::size_t>(sent, queued);
}

void RemoteShell::await_first_answer(const std::function<void(const std::string&)>& note) {
  send(kFirstCommand);
  const std::string comment(64 << 10, '#');
  const auto started = Clock::now();
  std::size_t sent = kFirstCommand.size();
  std::optional<Clock::time_point> logged_in;
  std::optional<Clock::time_point> swallowed;
  for (bool has_noted = false; hear() != "started";) {
    const auto now = Clock::now();
    // ssh reads nothing before that, however long a password takes.
    if (!logged_in && taken_of(sent) > 0) logged_in = now;
    if (!swallowed && taken_of(sent) > kTakenOnlyByAReader) swallowed = now;
    if (swallowed && now - *swallowed > kTimeForAnswerUnderWay) {
      throw TargetLost(
          fmt::format("its login script waits for input. {}\n{}", kLoginScriptFix, abandon()));
    }
    if (logged_in && now - *logged_in > kTimeBeforeNote && !std::exchange(has_noted, true))
      note(fmt::format("its login script is slow, or waits for something. {}", kLoginScriptFix));
    if (now - started > kSilenceLimit) throw TargetLost("its shell does not answer\n" + abandon());
    const bool offers = logged_in && !swallowed && now - *logged_in > kTimeBeforeComment;
    if ((poll_for(offers ? POLLIN | POLLOUT : POLLIN) & POLLOUT) != 0) sent += send_some(comment);
  }
}

void RemoteShell::await_login(const std::function<void(const std::string&)>& note) try {
  await_first_answer(note);
  send(kTellOfEnd);
} catch (const TargetLost& lost) {
  const std::optional<os::ExitStatus> status = ssh_->wait_for(0ms);
  if (!status || status->signal != 0) throw;
  if (status->code == kSshFailed) {
    throw TargetLost(fmt::format("{}\n`{}` must work first.", lost.what(), login_));
  }
  throw TargetLost(
      fmt::format("{}\nThe login ended before `sh` had started. Does its login script ask for "
                  "input, or exit? {}",
                  lost.what(), kLoginScriptFix));
}

void RemoteShell::send(std::string_view bytes) {
  for (auto progressed = Clock::now(); !bytes.empty();) {
    if (poll_for(POLLOUT) != 0) {
      bytes.remove_prefix(send_some(bytes));
      progressed = Clock::now();
    } else if (Clock::now() - progressed > kSilenceLimit) {
      throw TargetLost("its shell does not answer\n" + abandon());
    }
  }
}

std::string RemoteShell::answer() {
  for (const auto started = Clock::now(); Clock::now() - started < kSilenceLimit;) {
    poll_for(POLLIN);
    if (std::optional<std::string> line = hear()) {
      if (*line == "ended") throw TargetLost(abandon());
      return std::move(*line);
    }
    if (bytes_heard_ > kMostForeignBytes) {
      intrusion_ = heard_.substr(heard_.find('\n') + 1);
      throw TargetLost(abandon());
    }
  }
  throw TargetLost("its shell does not answer\n" + abandon());
}

os::Descriptor RemoteShell::take_socket() {
  os::DescriptorPair sockets = os::make_socket_pair();
  relayed_ = std::move(sockets.second);
  to_board_ = std::jthread([this] {
    os::relay(relayed_.get(), socket_.get());
    ::shutdown(socket_.get(), SHUT_WR);
  });
  from_board_ = std::jthread([this] {
    std::optional<std::string> foreign = os::relay_out_of_frames(socket_.get(), relayed_.get());
    const std::scoped_lock lock(mutex_);
    intrusion_ = std::move(foreign);
    ::shutdown(relayed_.get(), SHUT_RDWR);
  });
  return std::move(sockets.first);
}

std::string RemoteShell::abandon() {
  const std::optional<os::ExitStatus> status = ssh_->wait_for(300ms);
  ssh_->kill();
  const std::string text = errors_.finish();
  if (const std::scoped_lock lock(mutex_); intrusion_) return text_on_intrusion(*intrusion_);
  return text.empty() && status ? "ssh ended with " + status->text() : text;
}

}  // namespace sil::board
