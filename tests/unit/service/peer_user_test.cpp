#include "target-agent/service/peer_user.h"

#include <gmock/gmock.h>

#include <future>

#include "target-agent/service/listen_address.h"
#include "target-agent/service/local_listener.h"

namespace sil::service {
namespace {

// A client whose socket is of IPv4, as that of ssh is and that of gRPC is not.
class PeerUser : public ::testing::Test {
 protected:
  void SetUp() override {
    const sockaddr_storage name =
        local_names_of("127.0.0.1:" + std::to_string(listener_.port())).at(0);
    ASSERT_EQ(::connect(client_.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name), 0);
    connection_ = accepted_.get_future().get();
  }

  std::promise<os::Descriptor> accepted_;
  LocalListener listener_{"127.0.0.1:0",
                          [this](os::Descriptor taken) { accepted_.set_value(std::move(taken)); }};
  os::Descriptor client_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  os::Descriptor connection_;
};

TEST_F(PeerUser, IsUnknownOnceItsSocketIsClosed) {
  EXPECT_EQ(peer_user_of(connection_), ::geteuid());
  // The kernel now lists it as root's.
  client_ = {};
  EXPECT_EQ(peer_user_of(connection_), std::nullopt);
}

TEST_F(PeerUser, IsUnknownAfterAReset) {
  const linger at_once{.l_onoff = 1, .l_linger = 0};
  ::setsockopt(client_.get(), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
  client_ = {};
  EXPECT_EQ(peer_user_of(connection_), std::nullopt);
}

}  // namespace
}  // namespace sil::service
