#include "target-agent/service/agent.h"

#include "proto/data/digest.h"
#include "proto/wire/arguments.h"
#include "target-agent/os/files.h"

namespace sil::service {
namespace {

constexpr std::size_t kLargestBlob = std::size_t{256} << 20;

}  // namespace

Agent::Agent(TargetChoice choice, bool is_private)
    : is_private_(is_private),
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
  return builder_.build(request, *target.toolchain,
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
  supervise::Session session(target != nullptr ? *target->workers : *reference_workers_, cancelled);
  RunStream(session, on_gpu ? &target->turn : nullptr, read, write).serve(load);
  if (!cancelled()) session.close();
}

}  // namespace sil::service
