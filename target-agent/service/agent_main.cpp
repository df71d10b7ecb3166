#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/stat.h>

#include <CLI/CLI.hpp>
#include <array>
#include <csignal>
#include <iostream>

#include "target-agent/service/grpc_server.h"
#include "target-agent/service/listen_address.h"

namespace sil::service {
namespace {

// Must come before any thread starts.
os::Descriptor catch_stop_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return os::Descriptor(::signalfd(-1, &signals, SFD_CLOEXEC));
}

void wait_for_stop(const os::Descriptor& signals, bool watch_input) {
  std::array<pollfd, 2> watched = {{{signals.get(), POLLIN, 0}, {STDIN_FILENO, POLLRDHUP, 0}}};
  TEMP_FAILURE_RETRY(::poll(watched.data(), watch_input ? 2 : 1, -1));
}

void serve_privately(TargetChoice target, int connection, std::optional<int> debugger_input,
                     const os::Descriptor& signals) {
  if (::fcntl(connection, F_SETFD, FD_CLOEXEC) != 0) os::throw_errno("--connection");
  if (debugger_input && ::fcntl(*debugger_input, F_SETFD, FD_CLOEXEC) != 0)
    os::throw_errno("--debugger-input");
  Agent agent(target, true, debugger_input);
  const GrpcServer server(agent, os::Descriptor(connection));
  wait_for_stop(signals, true);
}

void listen(TargetChoice target, const std::string& address, const os::Descriptor& signals) {
  check_listen_address(address);
  // The socket and the cache are for this user alone.
  ::umask(0077);
  Agent agent(target, false);
  const GrpcServer server(agent, address);
  std::cout << "listening on "
            << (address.starts_with("unix:")
                    ? address
                    : address.substr(0, address.rfind(':') + 1) + std::to_string(server.port()))
            << std::endl;
  wait_for_stop(signals, false);
}

int agent_main(int count, char** arguments) {
  CLI::App app("Builds and runs CUDA code for sil and pil.", "sil-agent");
  app.set_version_flag("--version", "sil-agent " SIL_RELEASE);
  std::string target = "auto";
  app.add_option("--target", target, "The GPU, the CPU, or the CPU only where there is no GPU")
      ->check(CLI::IsMember({"auto", "gpu", "cpu"}))
      ->capture_default_str();
  auto* how = app.add_option_group("How clients reach it");
  how->require_option(1);
  std::string address;
  how->add_option("--listen", address, "127.0.0.1:PORT or unix:PATH");
  int connection = -1;
  how->add_option("--connection", connection,
                  "An inherited socket to the one client; the agent ends when its input closes");
  std::optional<int> debugger_input;
  app.add_option("--debugger-input", debugger_input,
                 "With --connection: an inherited descriptor that a debugger may read");
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  const TargetChoice choice = target == "gpu"   ? TargetChoice::gpu
                              : target == "cpu" ? TargetChoice::cpu
                                                : TargetChoice::automatic;
  const os::Descriptor signals = catch_stop_signals();
  if (connection >= 0) {
    serve_privately(choice, connection, debugger_input, signals);
  } else {
    listen(choice, address, signals);
  }
  return 0;
}

}  // namespace
}  // namespace sil::service

int main(int count, char** arguments) {
  try {
    return sil::service::agent_main(count, arguments);
  } catch (const std::exception& error) {
    std::cerr << "sil-agent: " << error.what() << '\n';
    return dynamic_cast<const std::invalid_argument*>(&error) != nullptr ? 2 : 3;
  }
}
