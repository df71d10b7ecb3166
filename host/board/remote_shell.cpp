#include "host/board/remote_shell.h"

#include <poll.h>
#include <sys/socket.h>

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <csignal>

namespace sil::board {
namespace {

using namespace std::chrono_literals;
using target::TargetLost;

constexpr std::size_t kErrorCapacity = 64 << 10;
constexpr std::size_t kErrorsShown = 2000;
constexpr std::size_t kLongestLine = 4096;
// Long enough to type a password. ssh itself notices a dead link much sooner.
constexpr auto kSilenceLimit = 3min;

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

}  // namespace

RemoteShell::RemoteShell(const Board& board, std::function<bool()> cancelled)
    : cancelled_(std::move(cancelled)),
      errors_(os::make_memory_file("silpil-ssh", kErrorCapacity)) {
  os::DescriptorPair sockets = os::make_socket_pair();
  socket_ = std::move(sockets.first);
  try {
    ssh_.emplace(ssh_command(board), std::map<int, int>{{STDIN_FILENO, sockets.second.get()},
                                                        {STDOUT_FILENO, sockets.second.get()},
                                                        {STDERR_FILENO, errors_.get()}});
  } catch (const std::system_error& error) {
    throw TargetLost(std::string(error.what()) + "; install OpenSSH's client");
  }
}

RemoteShell::~RemoteShell() {
  socket_ = {};
  // At a prompt, ssh must be let restore the terminal.
  if (!ssh_->wait_for(cancelled_() ? 0s : 3s)) ::kill(ssh_->id(), SIGTERM);
  ssh_->wait_for(500ms);
}

void RemoteShell::wait_for(short event) {
  pollfd watched{socket_.get(), event, 0};
  for (auto waited = 0ms; TEMP_FAILURE_RETRY(::poll(&watched, 1, 100)) == 0; waited += 100ms) {
    if (cancelled_()) throw TargetLost("interrupted");
    if (waited > kSilenceLimit) throw TargetLost("its shell does not answer\n" + abandon());
  }
}

void RemoteShell::send(std::string_view bytes) {
  while (!bytes.empty()) {
    wait_for(POLLOUT);
    const ssize_t sent =
        ::send(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN && errno != EINTR) throw TargetLost(abandon());
    if (cancelled_()) throw TargetLost("interrupted");
    bytes.remove_prefix(std::max<ssize_t>(sent, 0));
  }
}

std::string RemoteShell::answer() {
  for (std::string line;;) {
    wait_for(POLLIN);
    char next = 0;
    if (!os::read_exactly(socket_.get(), &next, 1)) throw TargetLost(abandon());
    if (next == '\n' && line.starts_with(kMark)) return line.substr(kMark.size());
    if (next == '\n') {
      line.clear();
    } else if (line.size() < kLongestLine) {
      line += next;
    }
  }
}

std::string RemoteShell::abandon() {
  const std::optional<os::ExitStatus> status = ssh_->wait_for(300ms);
  ssh_->kill();
  const off_t written = std::max<off_t>(0, ::lseek(errors_.get(), 0, SEEK_CUR));
  std::string text(std::min<std::size_t>(written, kErrorsShown), '\0');
  text.resize(std::max<ssize_t>(0, ::pread(errors_.get(), text.data(), text.size(),
                                           written - static_cast<off_t>(text.size()))));
  boost::algorithm::erase_all(text, "\r");
  boost::algorithm::trim(text);
  return text.empty() && status ? "ssh ended with " + status->text() : text;
}

}  // namespace sil::board
