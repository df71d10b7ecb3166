#include "host/target/builds.h"

#include <numeric>

namespace sil::target {

Builds::Ticket Builds::ask(AgentClient& agent, const v1::BuildRequest& request) {
  v1::BuildRequest shared = request;
  shared.clear_functions();
  std::string key = shared.SerializeAsString();
  // A cubin holds the kernels of one source.
  if (request.kind() == v1::BuildRequest::KERNELS)
    key += std::to_string(request.functions(0).source());
  const auto [known, is_new] = group_by_key_.try_emplace(key, groups_.size());
  if (is_new) {
    Group& added = groups_.emplace_back();
    added.agent = &agent;
    added.request = shared;
    added.task = std::packaged_task<v1::BuildResponse()>(
        [&added] { return added.agent->build(added.request); });
    added.response = added.task.get_future();
  }

  Group& group = groups_[known->second];
  Ticket ticket{known->second, request, {}};
  for (const v1::Function& function : request.functions()) {
    const auto [index, is_first] =
        group.indices.try_emplace(function.SerializeAsString(), group.request.functions_size());
    if (is_first) *group.request.add_functions() = function;
    ticket.indices.push_back(index->second);
  }
  return ticket;
}

void Builds::start(unsigned threads) {
  for (unsigned i = 0; i < std::min<std::size_t>(threads, groups_.size()); ++i) {
    threads_.emplace_back([this] {
      for (std::size_t index = 0; (index = next_++) < groups_.size();) groups_[index].task();
    });
  }
}

Builds::Built Builds::await(const Ticket& ticket) {
  const Group& group = groups_[ticket.group];
  const auto response = group.response;
  Built built{response.get(), ticket.indices};
  if (built.response.function_at_fault() &&
      group.request.functions_size() > ticket.alone.functions_size()) {
    built.response = group.agent->build(ticket.alone);
    std::iota(built.indices.begin(), built.indices.end(), 0);
  }
  return built;
}

void Builds::wait_for_all() const {
  for (const Group& group : groups_) group.response.wait();
}

}  // namespace sil::target
