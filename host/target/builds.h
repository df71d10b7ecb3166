#pragma once

#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <thread>

#include "host/code/build.h"
#include "host/target/agent_client.h"
#include "host/target/built.h"

namespace sil::target {

// The builds of a run. Requests that differ only in their functions become one build, which can be
// started ahead of the tests that need it.
class Builds {
 public:
  struct Ticket {
    std::size_t group = 0;
    v1::BuildRequest alone;
    // Of its functions, in the group's request.
    std::vector<unsigned> indices;
    std::vector<code::Export::Use> uses;
  };

  explicit Builds(unsigned most_at_once) : free_threads_(most_at_once) {}

  // Before any is started.
  Ticket ask(AgentClient& agent, const code::Build& build);

  // They are made in the order in which they were first started. Thread-safe.
  void start(const Ticket& ticket) { start(ticket.group); }
  void start_all();

  // If the shared build fails in a way that another test's function may have caused, this one's is
  // built alone. Thread-safe. Throws TargetLost.
  Built await(const Ticket& ticket);

  // Until all that were started have ended, well or not.
  void wait_for_started();

 private:
  struct Group {
    AgentClient* agent = nullptr;
    v1::BuildRequest request;
    std::map<std::string, unsigned> indices;
    std::packaged_task<v1::BuildResponse()> task;
    std::shared_future<v1::BuildResponse> response;
    bool is_started = false;
  };

  void start(std::size_t group);
  void make_started();

  std::deque<Group> groups_;
  std::map<std::string, std::size_t> group_by_key_;

  std::mutex mutex_;  // Guards what follows, and `is_started`.
  std::vector<std::size_t> started_;
  std::size_t next_ = 0;
  unsigned free_threads_;
  std::vector<std::jthread> threads_;
};

}  // namespace sil::target
