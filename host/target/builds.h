#pragma once

#include <atomic>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <thread>

#include "host/target/agent_client.h"

namespace sil::target {

// The builds of a run. Requests that differ only in their functions become one build, and all start
// ahead of the tests that need them.
class Builds {
 public:
  struct Ticket {
    std::size_t group = 0;
    v1::BuildRequest alone;
    // Of its functions, in the group's request.
    std::vector<unsigned> indices;
  };

  struct Built {
    // Its `build` is empty if it failed.
    v1::BuildResponse response;
    // For each function that was asked for.
    std::vector<unsigned> indices;
  };

  // Before start().
  Ticket ask(AgentClient& agent, const v1::BuildRequest& request);

  void start(unsigned threads);

  // If the shared build fails in a way that another test's function may have caused, this one's is
  // built alone. Thread-safe. Throws TargetLost.
  Built await(const Ticket& ticket);

  // Until all have ended, well or not.
  void wait_for_all() const;

 private:
  struct Group {
    AgentClient* agent = nullptr;
    v1::BuildRequest request;
    std::map<std::string, unsigned> indices;
    std::packaged_task<v1::BuildResponse()> task;
    std::shared_future<v1::BuildResponse> response;
  };

  std::deque<Group> groups_;
  std::map<std::string, std::size_t> group_by_key_;
  std::atomic<std::size_t> next_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace sil::target
