#pragma once

#include <atomic>
#include <functional>

#include "proto/sil/agent.pb.h"
#include "target-agent/build/builder.h"
#include "target-agent/machine/sensors.h"
#include "target-agent/service/run_stream.h"
#include "target-agent/service/target.h"
#include "target-agent/store/blob_store.h"
#include "target-agent/tools/sanitizer.h"

namespace sil::service {

// The service on a target: it stores files, builds them, and has workers run the builds. It never
// loads users' code itself, so that no kernel can bring it down.
//
// Its methods are the calls of agent.proto, without gRPC, so that tests can call them directly.
// Whoever can call them can run any code as the agent's user.
//
// Each status that they list is an exception here:
// std::invalid_argument, store::NotFound, TooLarge, QueueFull and supervise::DeviceError, and for a
// full disk or memory std::system_error and std::bad_alloc. os::UnusableCache is one more.
// Thread-safe.
class Agent {
 public:
  explicit Agent(const Settings& settings);
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  ~Agent() { tidy_cache(); }

  v1::Description describe(const v1::DescribeRequest& request,
                           const supervise::Cancelled& cancelled);
  v1::Inspection inspect(const v1::InspectRequest& request, const supervise::Cancelled& cancelled);
  [[nodiscard]] v1::Digests find_missing(const v1::Digests& request) const;
  void put(const std::function<bool(v1::BlobChunk&)>& read);
  v1::BuildResponse build(const v1::BuildRequest& request, const supervise::Cancelled& cancelled);
  // `peer` is where the call came from.
  void run(const std::string& peer, const RunStream::Read& read, const RunStream::Write& write,
           const supervise::Cancelled& cancelled);

  // Throws supervise::DeviceError unless a worker can use the device now.
  void check_device(const supervise::Cancelled& cancelled);

  // Gives the device back, and removes what killed processes left.
  void rest();

  // Cheap unless the cache has grown.
  void tidy_cache();

 private:
  Target::Chosen& target_for(bool on_cpu, const supervise::Cancelled& cancelled);
  [[nodiscard]] std::uint64_t largest_blob() const { return settings_.cache_bytes / 2; }
  v1::BuildResponse build_for_target(v1::BuildRequest request,
                                     const supervise::Cancelled& cancelled);
  v1::BuildResponse build_for_elsewhere(const v1::BuildRequest& request,
                                        const supervise::Cancelled& cancelled);
  std::unique_ptr<supervise::CaseRunner> open_tool(const v1::Open& open, bool on_gpu,
                                                   const supervise::Cancelled& cancelled);

  Settings settings_;
  Workers workers_{settings_.is_private};
  Target own_target_{settings_.target, settings_, workers_};
  Target cpu_target_{TargetChoice::cpu, settings_, workers_};
  machine::Sensors sensors_{settings_.target != TargetChoice::cpu};
  std::unique_ptr<supervise::WorkerPool> reference_workers_ = workers_.make_pool("reference");
  std::unique_ptr<build::Toolchain> reference_toolchain_ = build::make_reference_toolchain();
  store::BlobStore blobs_{os::cache_folder()};
  build::Builder builder_{os::cache_folder(), blobs_, settings_.is_private, settings_.cache_bytes};
  tools::Sanitizers sanitizers_;
  std::atomic<bool> cache_has_grown_ = false;
};

}  // namespace sil::service
