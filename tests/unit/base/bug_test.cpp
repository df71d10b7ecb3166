#include "common/base/bug.h"

#include <gmock/gmock.h>

#include <optional>
#include <system_error>
#include <thread>
#include <vector>

#include "common/os/descriptor.h"
#include "target-agent/worker/backend.h"
#include "target-agent/worker/channel.h"

namespace sil {
namespace {
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ExitedWithCode;
using ::testing::HasSubstr;

std::string message_after(void (*work)()) {
  try {
    work();
  } catch (const std::exception& error) {
    return message_of(error);
  }
  return "";
}

void read_past_the_end() { std::vector<int>().at(1) = 0; }

TEST(Bug, ABrokenAssertionSaysWhereItIsAndHowToReportIt) {
  EXPECT_EQ(message_after([] { assert_that(true, "all is well"); }), "");
  const std::string message = message_after([] { assert_that(false, "all is well"); });
  EXPECT_THAT(message,
              AllOf(ContainsRegex("bug_test.cpp:[0-9]+: it does not hold that all is well"),
                    HasSubstr("internal error in base_test"), HasSubstr("--verbose")));
  EXPECT_TRUE(tells_of_bug("the board orin: " + message));
}

TEST(Bug, MisuseOfTheStandardLibraryIsOneButAFailureOfTheMachineIsNot) {
  EXPECT_THAT(message_after(read_past_the_end), HasSubstr("unexpected std::out_of_range"));
  EXPECT_TRUE(tells_of_bug(message_after([] { static_cast<void>(std::optional<int>().value()); })));
  EXPECT_EQ(message_of(std::runtime_error("no such file")), "no such file");
  EXPECT_FALSE(is_bug(std::system_error(ENOSPC, std::generic_category())));
  EXPECT_FALSE(is_bug(std::bad_alloc()));
}

TEST(Bug, OneThatNoThreadCatchesEndsTheProgramWithAReport) {
  const auto fail_on_a_thread = [] {
    report_uncaught_exceptions();
    std::thread(read_past_the_end).join();
  };
  EXPECT_EXIT(fail_on_a_thread(), ExitedWithCode(kExitBug), "out_of_range.*a bug in silpil");
}

// It stands for a user's code that calls ours, and swallows whatever that throws.
class SwallowingBackend : public worker::Backend {
 public:
  explicit SwallowingBackend(void (*ours)()) : ours_(ours) {}

  v1::Hello hello() override {
    try {
      ours_();
    } catch (...) {
    }
    return {};
  }
  v1::Loaded load(const v1::Load& /*request*/, std::span<std::byte> /*memory*/) override {
    return {};
  }
  v1::RunResult run(const worker::Call& /*call*/) override { return {}; }

 private:
  void (*ours_)();
};

v1::WorkerReply first_reply_of_worker(void (*ours)()) {
  const os::DescriptorPair channel = os::make_socket_pair();
  const auto serve = [&] {
    ::dup2(channel.second.get(), worker::kChannelDescriptor);
    ::setenv(worker::kDebuggedVariable, "1", 1);
    SwallowingBackend backend(ours);
    worker::serve(backend);
  };
  EXPECT_EXIT(serve(), ExitedWithCode(0), "");
  worker::FrameLength length = 0;
  os::read_exactly(channel.first.get(), &length, sizeof length);
  std::string bytes(length, '\0');
  os::read_exactly(channel.first.get(), bytes.data(), length);
  v1::WorkerReply reply;
  EXPECT_TRUE(reply.ParseFromString(bytes));
  return reply;
}

TEST(Bug, InAWorkerItIsReportedEvenIfTheUsersCodeWouldCatchIt) {
  EXPECT_TRUE(tells_of_bug(first_reply_of_worker(read_past_the_end).failure()));
  EXPECT_TRUE(first_reply_of_worker([] { throw std::runtime_error("expected"); }).has_hello());
}

}  // namespace
}  // namespace sil
