#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>

namespace sil::service {

struct QueueFull : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Gives out a few places to clients in turn, however many each asks for. Thread-safe.
class FairQueue {
  struct Leave {
    std::list<std::string>::iterator holder;
    void operator()(FairQueue* queue) const noexcept { queue->leave(holder); }
  };

 public:
  // Held until it is destroyed.
  using Place = std::unique_ptr<FairQueue, Leave>;
  // Called ten times a second during a wait, with the number of other clients that hold a place or
  // will get one first. It returns false to give up.
  using Patience = std::function<bool(unsigned clients_ahead)>;

  FairQueue(unsigned places, unsigned most_waiting_clients)
      : places_(places), most_waiting_clients_(most_waiting_clients) {}

  // Empty if it gave up. Throws QueueFull at once, but not to a client that had a place lately,
  // since that would cost it a run that is under way.
  Place enter(const std::string& client, const Patience& patience);

  [[nodiscard]] bool is_unused() const;

 private:
  using Line = std::list<std::string>;

  void check_room(const std::string& client) const;
  [[nodiscard]] unsigned clients_ahead_of(Line::const_iterator waiter) const;
  void leave(Line::iterator holder);

  const unsigned places_;
  const unsigned most_waiting_clients_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Line holders_;
  Line waiters_;
  std::deque<std::string> served_lately_;
};

}  // namespace sil::service
