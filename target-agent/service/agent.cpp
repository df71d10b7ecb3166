#include "target-agent/service/agent.h"

#include "proto/data/digest.h"
#include "proto/wire/arguments.h"
#include "proto/wire/tools.h"
#include "target-agent/os/files.h"
#include "target-agent/supervise/session.h"
#include "target-agent/tools/coverage.h"
#include "target-agent/tools/debugger.h"
#include "target-agent/tools/tool_builds.h"

namespace sil::service {
namespace {

constexpr std::size_t kLargestBlob = std::size_t{256} << 20;

}  // namespace

Agent::Agent(TargetChoice choice, bool is_private, std::optional<int> debugger_input)
    : is_private_(is_private),
      debugger_input_(debugger_input),
      target_(choice),
      blobs_(os::cache_folder() / "blobs"),
      builder_(os::cache_folder(), blobs_, is_private) {}

v1::Description Agent::describe(const v1::DescribeRequest& request,
                                const supervise::Cancelled& cancelled) {
  const Target::Chosen& target = target_.get(cancelled);
  target.workers->start_ahead(std::min(request.expected_runs(), target.parallel_runs));
  v1::Description description;
  description.set_protocol(wire::kProtocol);
  description.set_oldest_protocol(wire::kOldestProtocol);
  description.set_release(SIL_RELEASE);
  *description.mutable_device() = target.device;
  description.set_parallel_runs(target.parallel_runs);
  description.set_is_private(is_private_);
  return description;
}

v1::Digests Agent::find_missing(const v1::Digests& request) const {
  v1::Digests missing;
  for (const std::string& digest : request.digests()) {
    if (!blobs_.has(digest)) missing.add_digests(digest);
  }
  return missing;
}

void Agent::put(const std::function<bool(v1::BlobChunk&)>& read) const {
  std::string digest;
  std::string bytes;
  for (v1::BlobChunk chunk; read(chunk);) {
    if (digest.empty()) digest = chunk.digest();
    bytes += chunk.data();
    if (bytes.size() > kLargestBlob) throw std::invalid_argument("a blob is at most 256 MiB");
  }
  if (digest_of(bytes) != digest) throw std::invalid_argument("the blob does not match its digest");
  blobs_.put(bytes);
}

v1::BuildResponse Agent::build(const v1::BuildRequest& request,
                               const supervise::Cancelled& cancelled) {
  if (!v1::BuildRequest::Kind_IsValid(request.kind()) || request.sources().empty()) {
    throw std::invalid_argument("a build needs a known kind and at least one source");
  }
  if (request.kind() == v1::BuildRequest::REFERENCES) {
    return builder_.build(request, *reference_toolchain_, build::GlueForm::references, cancelled);
  }
  const Target::Chosen& target = target_.get(cancelled);
  const bool is_cubin = target.is_gpu() && request.kind() == v1::BuildRequest::KERNELS;
  const auto for_tool =
      request.tool() == v1::TOOL_NONE
          ? nullptr
          : tools::toolchain_for(request.tool(), *target.toolchain, target.is_gpu());
  return builder_.build(request, for_tool ? *for_tool : *target.toolchain,
                        is_cubin ? build::GlueForm::cubin : build::GlueForm::host_functions,
                        cancelled);
}

void Agent::run(const RunStream::Read& read, const RunStream::Write& write,
                const supervise::Cancelled& cancelled) {
  v1::RunRequest first;
  if (!read(first) || !first.has_open()) throw std::invalid_argument("`open` must come first");
  const v1::Open& open = first.open();
  if (!is_private_ && !open.memory_path().empty()) {
    throw std::invalid_argument("only a private agent takes shared memory");
  }
  const build::BuildName name = build::BuildName::parse(open.build());
  v1::Load load;
  load.set_path(blobs_.find(name.digest).string());
  *load.mutable_selection() = open.selection();
  load.set_is_kernel(name.kind == v1::BuildRequest::KERNELS);
  load.set_memory_path(open.memory_path());

  Target::Chosen* target =
      name.kind == v1::BuildRequest::REFERENCES ? nullptr : &target_.get(cancelled);
  const bool on_gpu = target != nullptr && target->is_gpu();
  if (open.tool() != v1::TOOL_NONE) {
    if (target == nullptr) throw std::invalid_argument("a reference runs under no tool");
    const auto runner = open_tool(open, on_gpu, cancelled);
    RunStream(*runner, on_gpu ? &target->turn : nullptr, read, write).serve(load);
    return;
  }
  supervise::Session session(target != nullptr ? *target->workers : *reference_workers_, cancelled);
  RunStream(session, on_gpu ? &target->turn : nullptr, read, write).serve(load);
  if (!cancelled()) session.close();
}

std::unique_ptr<supervise::CaseRunner> Agent::open_tool(const v1::Open& open, bool on_gpu,
                                                        const supervise::Cancelled& cancelled) {
  const os::Command worker = worker_command(on_gpu ? "gpu" : "cpu");
  if (on_gpu && std::count(wire::kSanitizers.begin(), wire::kSanitizers.end(), open.tool()) > 0) {
    return sanitizers_.open(open.tool(), worker, cancelled);
  }
  if (!on_gpu && open.tool() == v1::TOOL_COVERAGE) return tools::open_coverage(worker, cancelled);
  if (debugger_input_ && open.tool() == v1::TOOL_DEBUGGER) {
    return tools::open_debugger({worker, on_gpu, open.stop_at(), *debugger_input_}, cancelled);
  }
  throw std::invalid_argument("this agent can't run that tool");
}

}  // namespace sil::service
