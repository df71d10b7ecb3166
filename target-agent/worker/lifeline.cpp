#include "target-agent/worker/lifeline.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <csignal>
#include <string>
#include <thread>

#include "common/os/descriptor.h"
#include "target-agent/worker/channel.h"

namespace sil::worker {
namespace {

// By then its clients are giving it up.
constexpr int kMostFrozenSeconds = 10;

// It allocates nothing, since the user's code may have damaged or locked the heap.
bool is_stopped(const std::string& stat_file) {
  const os::Descriptor file(::open(stat_file.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 128> start{};
  if (::read(file.get(), start.data(), start.size()) <= 0) return false;
  // "123 (sil-agent) T ..."
  return std::string_view(start.data(), start.size()).find(") T ") != std::string_view::npos;
}

}  // namespace

void leave_with_agent() {
  // Under a tool, the agent is not our parent.
  ucred agent{};
  socklen_t size = sizeof agent;
  ::getsockopt(kChannelDescriptor, SOL_SOCKET, SO_PEERCRED, &agent, &size);
  std::thread([stat_file = "/proc/" + std::to_string(agent.pid) + "/stat"] {
    pollfd channel{kChannelDescriptor, POLLRDHUP, 0};
    int frozen_seconds = 0;
    while (frozen_seconds < kMostFrozenSeconds &&
           TEMP_FAILURE_RETRY(::poll(&channel, 1, 1000)) == 0) {
      frozen_seconds = is_stopped(stat_file) ? frozen_seconds + 1 : 0;
    }
    ::kill(-::getpid(), SIGKILL);
    ::kill(::getpid(), SIGKILL);
  }).detach();
}

}  // namespace sil::worker
