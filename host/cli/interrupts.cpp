#include "host/cli/interrupts.h"

#include <poll.h>
#include <sys/signalfd.h>

#include <array>
#include <chrono>
#include <csignal>

namespace sil::cli {
namespace {

sigset_t interrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  // Not under nohup.
  struct sigaction hangup {};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);
  return signals;
}

}  // namespace

void hold_interrupts() {
  std::signal(SIGPIPE, SIG_IGN);
  const sigset_t signals = interrupts();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

Interrupts::Interrupts(std::function<void()> on_first, std::function<bool()> is_debugging)
    : watcher_([this, on_first = std::move(on_first), is_debugging = std::move(is_debugging)] {
        const sigset_t signals = interrupts();
        const os::Descriptor source(::signalfd(-1, &signals, SFD_CLOEXEC));
        std::array<pollfd, 2> watched = {
            {{source.get(), POLLIN, 0}, {end_.first.get(), POLLIN, 0}}};
        std::chrono::steady_clock::time_point first;
        while (TEMP_FAILURE_RETRY(::poll(watched.data(), 2, -1)) > 0 && watched[1].revents == 0) {
          signalfd_siginfo info{};
          if (!os::read_exactly(source.get(), &info, sizeof info)) return;
          if (info.ssi_signo == SIGINT && is_debugging && is_debugging()) continue;
          const auto now = std::chrono::steady_clock::now();
          if (signal_.exchange(static_cast<int>(info.ssi_signo)) == 0) {
            first = now;
            on_first();
          } else if (now - first > std::chrono::milliseconds(250)) {
            // Sooner, it is the same request twice, as from timeout(1).
            ::_exit(128 + signal_);
          }
        }
      }) {}

Interrupts::~Interrupts() {
  end_.second = {};
  watcher_.join();
}

}  // namespace sil::cli
