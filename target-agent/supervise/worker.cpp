#include "target-agent/supervise/worker.h"

// Boost 1.74's Asio uses std::exchange without including it.
#include <utility>
//
#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>

#include "target-agent/os/descriptor.h"
#include "target-agent/worker/channel.h"

namespace sil::supervise {
namespace asio = boost::asio;
using boost::system::error_code;
using namespace std::chrono_literals;

class Worker::Supervisor {
 public:
  Supervisor(const os::Command& command, std::optional<int> input,
             os::DescriptorPair channel = os::make_socket_pair())
      : process_(command, descriptors(input, channel.second.get())),
        channel_(io_, asio::local::stream_protocol(), channel.first.release()) {}

  void send(const v1::WorkerRequest& request) {
    error_code noticed_later;
    asio::write(channel_, asio::buffer(worker::frame(request)), noticed_later);
  }

  Outcome receive(std::chrono::milliseconds limit, const Cancelled& cancelled) {
    using Clock = std::chrono::steady_clock;
    const auto deadline = Clock::now() + limit;
    auto next_check = Clock::now() + kCheckInterval;
    start_reading();
    io_.restart();
    while (!arrived_) {
      io_.run_one_until(std::min(deadline, next_check));
      if (arrived_ || Clock::now() < std::min(deadline, next_check)) continue;
      next_check = Clock::now() + kCheckInterval;
      const bool abandoned = cancelled();
      if (!abandoned && Clock::now() < deadline) continue;
      process_.kill();
      return abandoned ? Outcome(Abandoned{}) : Outcome(TimedOut{});
    }
    v1::WorkerReply reply;
    if (*arrived_ && reply.ParseFromString(body_)) return reply;
    process_.wait_for(2s);
    return process_.kill();
  }

  std::string take_printed() { return worker::take_printed(printed_.get()); }

  bool has_ended() { return process_.wait_for(0ms).has_value(); }

  void signal_end() { ::shutdown(channel_.native_handle(), SHUT_RDWR); }

 private:
  static constexpr auto kCheckInterval = 50ms;

  [[nodiscard]] std::map<int, int> descriptors(std::optional<int> input, int channel) const {
    if (input) return {{STDIN_FILENO, *input}, {worker::kChannelDescriptor, channel}};
    return {{STDOUT_FILENO, printed_.get()},
            {STDERR_FILENO, printed_.get()},
            {worker::kChannelDescriptor, channel}};
  }

  void start_reading() {
    arrived_.reset();
    asio::async_read(channel_, asio::buffer(&length_, sizeof length_),
                     [this](error_code error, std::size_t) {
                       if (error || length_ > worker::kLongestFrame) {
                         arrived_ = false;
                         return;
                       }
                       body_.resize(length_);
                       asio::async_read(channel_, asio::buffer(body_),
                                        [this](error_code late, std::size_t) { arrived_ = !late; });
                     });
  }

  os::Descriptor printed_ = os::make_memory_file("silpil-printed", worker::kPrintedCapacity);
  os::Process process_;
  asio::io_context io_{1};
  asio::local::stream_protocol::socket channel_;
  worker::FrameLength length_ = 0;
  std::string body_;
  std::optional<bool> arrived_;  // False if the channel broke.
};

Worker::Worker(const os::Command& command, std::optional<int> input)
    : supervisor_(std::make_unique<Supervisor>(command, input)) {}

Worker::~Worker() = default;

void Worker::send(const v1::WorkerRequest& request) { supervisor_->send(request); }

Worker::Outcome Worker::receive(std::chrono::milliseconds limit, const Cancelled& cancelled) {
  return supervisor_->receive(limit, cancelled);
}

std::string Worker::take_printed() { return supervisor_->take_printed(); }

bool Worker::has_ended() { return supervisor_->has_ended(); }

void Worker::signal_end() { supervisor_->signal_end(); }

}  // namespace sil::supervise
