#include "target-agent/service/serving.h"

#include <malloc.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <array>
#include <iostream>
#include <thread>

#include "common/base/bug.h"
#include "common/os/relay.h"
#include "proto/wire/channel_settings.h"
#include "target-agent/service/grpc_server.h"
#include "target-agent/service/listen_address.h"

namespace sil::service {
namespace {

using namespace std::chrono_literals;

// A script that calls again at once finds its workers warm.
constexpr auto kIdleLimit = 2s;
constexpr unsigned kSecondsBetweenProbes = 30;

// Waits for `stop`, or for the other end of `lifeline` to close.
bool must_end(const os::Descriptor& stop, int lifeline, std::chrono::milliseconds limit) {
  std::array<pollfd, 2> watched = {{{stop.get(), POLLIN, 0}, {lifeline, POLLRDHUP, 0}}};
  return TEMP_FAILURE_RETRY(::poll(watched.data(), watched.size(), limit.count())) != 0;
}

// gRPC needs a socket, and sshd gives us pipes. The threads are never joined, since nothing can
// wake one that writes to a dead link.
void relay_stdio(const std::shared_ptr<os::Descriptor>& socket) {
  for (const bool is_inward : {true, false}) {
    std::thread([socket, is_inward] {
      if (is_inward) {
        os::relay(STDIN_FILENO, socket->get());
      } else {
        os::relay_into_frames(socket->get(), STDOUT_FILENO);
      }
      ::shutdown(socket->get(), SHUT_RDWR);
    }).detach();
  }
}

bool device_works(Agent& agent, const os::Descriptor& stop) {
  try {
    agent.check_device([&] { return must_end(stop, -1, 0ms); });
    return true;
  } catch (const std::exception& problem) {
    std::cerr << "sil-agent: " << message_of(problem) << std::endl;
    return false;
  }
}

}  // namespace

void serve_privately(const Settings& settings, os::Descriptor connection,
                     const os::Descriptor& stop) {
  Agent agent(settings);
  const GrpcServer server(agent, std::move(connection), false);
  while (!must_end(stop, STDIN_FILENO, 5s)) agent.tidy_cache();
}

void serve_on_stdio(const Settings& settings, const os::Descriptor& stop) {
  ::umask(0077);
  Agent agent(settings);
  os::DescriptorPair sockets = os::make_socket_pair();
  const GrpcServer server(agent, std::move(sockets.first), true);
  std::cout << wire::kAgentGreeting << std::endl;
  const auto relayed = std::make_shared<os::Descriptor>(std::move(sockets.second));
  relay_stdio(relayed);
  while (!must_end(stop, relayed->get(), 1s)) agent.tidy_cache();
}

void serve_standing(const Settings& settings, const std::string& address,
                    const std::string& tls_folder, const os::Descriptor& stop) {
  check_listen_address(address, !tls_folder.empty());
  std::optional<os::TlsIdentity> tls;
  try {
    if (!tls_folder.empty()) tls = os::TlsIdentity::read(tls_folder);
  } catch (const std::runtime_error& error) {
    throw std::invalid_argument(std::string("--tls: ") + error.what());
  }
  // The socket and the cache are for this user alone.
  ::umask(0077);
  Agent agent(settings);
  bool is_serving = device_works(agent, stop);
  GrpcServer server(agent, address, tls);
  server.set_serving(is_serving);
  std::cout << "listening on "
            << (address.starts_with("unix:")
                    ? address
                    : address.substr(0, address.rfind(':') + 1) + std::to_string(server.port()))
            << std::endl;
  for (unsigned seconds = 1; !must_end(stop, -1, 1s); ++seconds) {
    agent.tidy_cache();
    if (server.take_doubt() || (!is_serving && seconds % kSecondsBetweenProbes == 0)) {
      is_serving = device_works(agent, stop);
      server.set_serving(is_serving);
    }
    if (server.idle_time() > kIdleLimit) agent.rest();
    if (server.idle_time() > 0s) ::malloc_trim(0);
  }
}

}  // namespace sil::service
