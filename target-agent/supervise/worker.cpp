#include "target-agent/supervise/worker.h"

// Boost 1.74's Asio uses std::exchange without including it.
#include <utility>
//
#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/write.hpp>
#include <thread>

#include "common/os/descriptor.h"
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
    while (!is_broken_ && !next_frame()) {
      if (!is_reading_) start_reading();
      io_.run_one_until(std::min(deadline, next_check));
      if (!is_reading_ || Clock::now() < std::min(deadline, next_check)) continue;
      next_check = Clock::now() + kCheckInterval;
      const bool abandoned = cancelled();
      if (!abandoned && Clock::now() < deadline) continue;
      process_.kill();
      return abandoned ? Outcome(Abandoned{}) : Outcome(TimedOut{});
    }
    if (const std::optional<std::string_view> body = next_frame()) {
      taken_ += sizeof(worker::FrameLength) + body->size();
      v1::WorkerReply reply;
      if (reply.ParseFromArray(body->data(), static_cast<int>(body->size()))) return reply;
    }
    process_.wait_for(2s);
    return process_.kill();
  }

  void let_replies_gather() {
    if (taken_ == arrived_.size()) std::this_thread::sleep_for(kNap);
  }

  std::string take_printed(bool takes_all) {
    return worker::take_printed(printed_.get(), takes_all);
  }

  bool has_ended() { return process_.wait_for(0ms).has_value(); }

  void signal_end() { ::shutdown(channel_.native_handle(), SHUT_RDWR); }

 private:
  static constexpr auto kCheckInterval = 50ms;
  static constexpr auto kNap = 150us;

  [[nodiscard]] std::map<int, int> descriptors(std::optional<int> input, int channel) const {
    if (input) return {{STDIN_FILENO, *input}, {worker::kChannelDescriptor, channel}};
    return {{STDOUT_FILENO, printed_.get()},
            {STDERR_FILENO, printed_.get()},
            {worker::kChannelDescriptor, channel}};
  }

  // Nothing until all of it has arrived.
  std::optional<std::string_view> next_frame() {
    const std::string_view rest = std::string_view(arrived_).substr(taken_);
    worker::FrameLength length = 0;
    if (rest.size() < sizeof length) return std::nullopt;
    std::memcpy(&length, rest.data(), sizeof length);
    if (length > worker::kLongestFrame) is_broken_ = true;
    if (rest.size() - sizeof length < length) return std::nullopt;
    return rest.substr(sizeof length, length);
  }

  void start_reading() {
    arrived_.erase(0, std::exchange(taken_, 0));
    is_reading_ = true;
    io_.restart();
    channel_.async_read_some(asio::buffer(piece_), [this](error_code error, std::size_t bytes) {
      arrived_.append(piece_.data(), bytes);
      is_reading_ = false;
      if (error) is_broken_ = true;
    });
  }

  os::Descriptor printed_ = os::make_memory_file("silpil-printed", worker::kPrintedCapacity);
  os::Process process_;
  asio::io_context io_{1};
  asio::local::stream_protocol::socket channel_;
  std::array<char, 1 << 16> piece_;
  std::string arrived_;
  // So much of `arrived_` has been given out.
  std::size_t taken_ = 0;
  bool is_reading_ = false;
  bool is_broken_ = false;
};

Worker::Worker(const os::Command& command, std::optional<int> input)
    : supervisor_(std::make_unique<Supervisor>(command, input)) {}

Worker::~Worker() = default;

void Worker::send(const v1::WorkerRequest& request) { supervisor_->send(request); }

Worker::Outcome Worker::receive(std::chrono::milliseconds limit, const Cancelled& cancelled) {
  return supervisor_->receive(limit, cancelled);
}

void Worker::let_replies_gather() { supervisor_->let_replies_gather(); }

std::string Worker::take_printed(bool takes_all) { return supervisor_->take_printed(takes_all); }

bool Worker::has_ended() { return supervisor_->has_ended(); }

void Worker::signal_end() { supervisor_->signal_end(); }

}  // namespace sil::supervise
