// What a client other than ours may send.
#include "target-agent/service/agent.h"

#include <gmock/gmock.h>

#include <deque>

#include "common/base/digest.h"
#include "common/os/system.h"

namespace sil::service {
namespace {

using ::testing::IsEmpty;

const supervise::Cancelled kNever = [] { return false; };

template <class Message>
auto reader_of(std::deque<Message> messages) {
  return [messages = std::move(messages)](Message& next) mutable {
    if (messages.empty()) return false;
    next = messages.front();
    messages.pop_front();
    return true;
  };
}

class StrangeClient : public ::testing::Test {
 protected:
  StrangeClient() {
    ::setenv("SIL_CACHE_DIR", (folder_.path() / "cache").c_str(), 1);
    agent_.emplace(
        Settings{.target = TargetChoice::cpu, .cache_bytes = 1 << 20, .case_bytes = 1000});
  }

  void put(const std::string& digest, const std::string& bytes, std::uint64_t size = 0) {
    v1::BlobChunk chunk;
    chunk.set_digest(digest);
    chunk.set_data(bytes);
    chunk.set_size(size);
    agent_->put(reader_of<v1::BlobChunk>({chunk}));
  }

  v1::BuildRequest request_for(const std::string& path) {
    const std::string source = "void f(const char*) {}";
    put(digest_of(source), source);
    v1::BuildRequest request;
    request.set_kind(v1::BuildRequest::ENTRIES);
    request.add_files()->set_path(path);
    request.mutable_files(0)->set_digest(digest_of(source));
    request.add_sources(path);
    request.add_functions()->set_name("f");
    return request;
  }

  void run(const v1::Open& open, std::uint64_t bytes, bool use_kept_inputs = false) {
    std::deque<v1::RunRequest> requests(2);
    *requests[0].mutable_open() = open;
    requests[1].mutable_batch()->set_use_kept_inputs(use_kept_inputs);
    v1::Argument& argument = *requests[1].mutable_batch()->add_cases()->add_arguments();
    argument.set_role(v1::Argument::IN);
    argument.set_scalar(v1::SCALAR_I8);
    argument.set_lanes(1);
    argument.set_elements(bytes);
    agent_->run(
        "test", reader_of(requests), [](const v1::RunResponse&) { return true; }, kNever);
  }

  os::TemporaryFolder folder_;
  std::optional<Agent> agent_;
};

TEST_F(StrangeClient, NothingThatItNamesLeavesTheCache) {
  const std::string outside = (folder_.path() / "outside.cpp").string();
  for (const std::string& path :
       {std::string("../../../../outside.cpp"), "/../../../../.." + outside,
        std::string("/a/\0/b.cpp", 10), std::string()}) {
    EXPECT_THROW(agent_->build(request_for(path), kNever), std::invalid_argument) << path;
  }
  v1::BuildRequest request = request_for(outside);
  EXPECT_NE(agent_->build(request, kNever).build(), "");
  request.add_include_folders("/../../../../made");
  EXPECT_THROW(agent_->build(request, kNever), std::invalid_argument);
  request = request_for(outside);
  request.mutable_elsewhere();
  EXPECT_THROW(agent_->build(request, kNever), std::invalid_argument);

  EXPECT_THROW(put("../../outside", ""), std::invalid_argument);
  v1::Open open;
  open.set_build("ENTRIES-../../outside.so");
  EXPECT_THROW(run(open, 1), std::invalid_argument);
  open.set_build(agent_->build(request_for(outside), kNever).build());
  open.set_memory_path(outside);
  EXPECT_THROW(run(open, 1), std::invalid_argument);
  EXPECT_EQ(os::entries_of(folder_.path()).size(), 1);
}

TEST_F(StrangeClient, IsRefusedBeforeItSendsWhatIsTooLarge) {
  EXPECT_THROW(put(digest_of("x"), "x", 1 << 20), TooLarge);
  EXPECT_THROW(put(digest_of("x"), std::string(1 << 20, 'x')), TooLarge);
  EXPECT_THROW(put(digest_of("x"), "y"), std::invalid_argument);
  EXPECT_THAT(os::entries_of(os::cache_folder() / "blobs"), IsEmpty());

  v1::Open open;
  open.set_build(agent_->build(request_for("/a.cpp"), kNever).build());
  EXPECT_THROW(run(open, 1001), TooLarge);
  EXPECT_THROW(run(open, 10, true), std::invalid_argument);
}

}  // namespace
}  // namespace sil::service
