#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "proto/sil/agent.pb.h"
#include "target-agent/os/shared_arena.h"
#include "target-agent/supervise/case_runner.h"

namespace sil::service {

// The agent's side of one Run call, after `open`. A request that breaks the protocol is
// std::invalid_argument; a batch too large for memory is std::bad_alloc.
class RunStream {
 public:
  // Each returns false once the client has gone or finished.
  using Read = std::function<bool(v1::RunRequest&)>;
  using Write = std::function<bool(const v1::RunResponse&)>;

  // `turn`, if given, is held while cases run.
  RunStream(supervise::CaseRunner& session, std::mutex* turn, Read read, Write write)
      : session_(session), turn_(turn), read_(std::move(read)), write_(std::move(write)) {}

  // Without a memory path in `load`, arrays travel in the stream.
  void serve(v1::Load load);

 private:
  using Blocks = std::vector<os::SharedArena::Block>;

  void check(const v1::Case& request) const;
  // Gives each array a place, and fills the inputs from the stream.
  Blocks receive_inputs(v1::Batch& batch);
  std::vector<Blocks> place_outputs(v1::Batch& batch);
  v1::RunResponse run(const v1::Batch& batch);
  void send_outputs(const v1::Batch& batch, const v1::Results& results,
                    const std::vector<Blocks>& outputs);

  supervise::CaseRunner& session_;
  std::mutex* turn_;
  Read read_;
  Write write_;
  v1::Loaded loaded_;
  bool is_kernel_ = false;
  std::optional<os::SharedArena> arena_;
};

}  // namespace sil::service
