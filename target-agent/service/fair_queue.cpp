#include "target-agent/service/fair_queue.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace sil::service {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kClientsRemembered = 256;
// A client has use for no more requests than there are places, and this allows for a few more.
constexpr unsigned kSpareRequests = 16;

}  // namespace

FairQueue::Place FairQueue::enter(const std::string& client, const Patience& patience) {
  std::unique_lock lock(mutex_);
  if (!waiters_.empty()) check_room(client);
  const auto waiter = waiters_.insert(waiters_.end(), client);
  const auto is_due = [&] { return waiter == waiters_.begin() && holders_.size() < places_; };
  while (!changed_.wait_for(lock, 100ms, is_due)) {
    const unsigned ahead = clients_ahead_of(waiter);
    lock.unlock();
    const bool goes_on = patience(ahead);
    lock.lock();
    if (goes_on) continue;
    waiters_.erase(waiter);
    changed_.notify_all();
    return nullptr;
  }
  holders_.splice(holders_.end(), waiters_, waiter);
  // Its other requests now wait behind everyone else's. Sorting a list keeps its iterators.
  waiters_.sort([&](const std::string& left, const std::string& right) {
    return left != client && right == client;
  });
  std::erase(served_lately_, client);
  served_lately_.push_back(client);
  if (served_lately_.size() > kClientsRemembered) served_lately_.pop_front();
  changed_.notify_all();
  return {this, Leave{waiter}};
}

bool FairQueue::is_unused() const {
  const std::scoped_lock lock(mutex_);
  return holders_.empty() && waiters_.empty();
}

void FairQueue::check_room(const std::string& client) const {
  const std::size_t requests = std::count(waiters_.begin(), waiters_.end(), client);
  if (requests >= places_ + kSpareRequests) {
    throw QueueFull(fmt::format("this client has {} runs waiting already", requests));
  }
  if (requests > 0 || std::count(served_lately_.begin(), served_lately_.end(), client) > 0) return;
  if (std::set(waiters_.begin(), waiters_.end()).size() < most_waiting_clients_) return;
  throw QueueFull(
      fmt::format("its queue is full (--queue-limit {}); try again later", most_waiting_clients_));
}

unsigned FairQueue::clients_ahead_of(Line::const_iterator waiter) const {
  std::set<std::string> others(holders_.begin(), holders_.end());
  others.insert(waiters_.begin(), waiter);
  others.erase(*waiter);
  return others.size();
}

void FairQueue::leave(Line::iterator holder) {
  const std::scoped_lock lock(mutex_);
  holders_.erase(holder);
  changed_.notify_all();
}

}  // namespace sil::service
