#include "target-agent/service/fair_queue.h"

#include <gmock/gmock.h>

#include <future>
#include <thread>

namespace sil::service {
namespace {

class Queueing : public ::testing::Test {
 protected:
  // Returns once the request is waiting, with the number of clients ahead of it.
  unsigned ask(const std::string& client) {
    const auto waiting = std::make_shared<std::promise<unsigned>>();
    askers_.emplace_back([this, client, waiting] {
      bool has_told = false;
      const FairQueue::Place place = queue_.enter(client, [&](unsigned ahead) {
        if (!std::exchange(has_told, true)) waiting->set_value(ahead);
        return client != "quitter";
      });
      if (place) served_ += client;
    });
    return waiting->get_future().get();
  }

  std::string order_served() {
    first_.reset();
    askers_.clear();
    return served_;
  }

  FairQueue queue_{1, 3};
  std::string served_;
  std::vector<std::jthread> askers_;
  FairQueue::Place first_ = queue_.enter("a", {});
};

TEST_F(Queueing, ClientsTakeTurnsHoweverManyRequestsEachHas) {
  for (const char* client : {"b", "b", "b", "c", "c", "d"}) ask(client);
  EXPECT_EQ(order_served(), "bcdbcb");
}

TEST_F(Queueing, OnlyOtherClientsCountAsAhead) {
  EXPECT_EQ(ask("a"), 0);
  EXPECT_EQ(ask("b"), 1);
  EXPECT_EQ(ask("c"), 2);
  EXPECT_EQ(ask("b"), 2);
}

TEST_F(Queueing, OneThatGivesUpHoldsNobodyUp) {
  ask("quitter");
  ask("b");
  EXPECT_EQ(order_served(), "b");
  EXPECT_TRUE(queue_.is_unused());
}

TEST_F(Queueing, AFullQueueRefusesNewcomersButNotARunUnderWay) {
  for (const char* client : {"b", "c", "d"}) ask(client);
  EXPECT_THROW(queue_.enter("e", {}), QueueFull);
  ask("a");
  EXPECT_EQ(order_served(), "bcda");
}

}  // namespace
}  // namespace sil::service
