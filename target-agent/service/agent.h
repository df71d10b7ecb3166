#pragma once

#include <functional>

#include "proto/sil/agent.pb.h"
#include "target-agent/build/builder.h"
#include "target-agent/service/run_stream.h"
#include "target-agent/service/target.h"
#include "target-agent/store/blob_store.h"
#include "target-agent/tools/sanitizer.h"

namespace sil::service {

// The calls of agent.proto, without gRPC. Each status that they list is an exception here:
// std::invalid_argument, store::NotFound, std::bad_alloc and supervise::DeviceError. Thread-safe.
class Agent {
 public:
  // `debugger_input` is the standard input of a private agent's client, if that lends it.
  Agent(TargetChoice choice, bool is_private, std::optional<int> debugger_input = std::nullopt);

  v1::Description describe(const v1::DescribeRequest& request,
                           const supervise::Cancelled& cancelled);
  [[nodiscard]] v1::Digests find_missing(const v1::Digests& request) const;
  void put(const std::function<bool(v1::BlobChunk&)>& read) const;
  v1::BuildResponse build(const v1::BuildRequest& request, const supervise::Cancelled& cancelled);
  void run(const RunStream::Read& read, const RunStream::Write& write,
           const supervise::Cancelled& cancelled);

 private:
  std::unique_ptr<supervise::CaseRunner> open_tool(const v1::Open& open, bool on_gpu,
                                                   const supervise::Cancelled& cancelled);

  bool is_private_;
  std::optional<int> debugger_input_;
  Target target_;
  std::unique_ptr<supervise::WorkerPool> reference_workers_ = make_pool("reference");
  std::unique_ptr<build::Toolchain> reference_toolchain_ = build::make_reference_toolchain();
  store::BlobStore blobs_;
  build::Builder builder_;
  tools::Sanitizers sanitizers_;
};

}  // namespace sil::service
