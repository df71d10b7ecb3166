#include "host/target/builds.h"

#include <numeric>
#include <utility>

#include "host/target/build_requests.h"

namespace sil::target {

Builds::Ticket Builds::ask(AgentClient& agent, const code::Build& build) {
  const v1::BuildRequest request = request_for(build);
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

void Builds::start(std::size_t group) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(groups_[group].is_started, true)) return;
  started_.push_back(group);
  if (free_threads_ == 0) return;
  --free_threads_;
  threads_.emplace_back([this] { make_started(); });
}

void Builds::start_all() {
  for (std::size_t group = 0; group < groups_.size(); ++group) start(group);
}

void Builds::make_started() {
  std::unique_lock lock(mutex_);
  while (next_ < started_.size()) {
    Group& group = groups_[started_[next_++]];
    lock.unlock();
    group.task();
    lock.lock();
  }
  ++free_threads_;
}

Builds::Built Builds::await(const Ticket& ticket) {
  start(ticket);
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

void Builds::wait_for_started() {
  std::unique_lock lock(mutex_);
  const std::vector<std::size_t> started = started_;
  lock.unlock();
  for (const std::size_t group : started) groups_[group].response.wait();
}

}  // namespace sil::target
