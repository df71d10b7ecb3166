#include "host/target/errors.h"

namespace sil::target {
namespace {

FindingKind kind_of(v1::Fault::Kind kind) {
  switch (kind) {
    case v1::Fault::MISMATCH: return FindingKind::mismatch;
    case v1::Fault::OUT_OF_BOUNDS: return FindingKind::out_of_bounds;
    case v1::Fault::INPUT_MODIFIED: return FindingKind::input_modified;
    case v1::Fault::UNINITIALIZED: return FindingKind::uninitialized;
    case v1::Fault::RACE: return FindingKind::race;
    case v1::Fault::SYNC: return FindingKind::sync;
    case v1::Fault::CUDA_ERROR: return FindingKind::cuda_error;
    case v1::Fault::TIMEOUT: return FindingKind::timeout;
    case v1::Fault::BUILD_ERROR: return FindingKind::build_error;
    case v1::Fault::OUT_OF_MEMORY: return FindingKind::out_of_memory;
    case v1::Fault::UNSUPPORTED: return FindingKind::unsupported;
    case v1::Fault::TOOL_ERROR: return FindingKind::tool_error;
    // So too a kind that only a newer agent knows: it must not pass.
    default: return FindingKind::crash;
  }
}

}  // namespace

Finding finding_from(const v1::Fault& fault) {
  Finding finding{.kind = kind_of(fault.kind()), .message = fault.message()};
  finding.argument = fault.argument();
  finding.was_killed = fault.was_killed();
  if (fault.has_step()) {
    finding.step = fault.step();
    finding.message += ", at step " + std::to_string(fault.step());
  }
  for (const v1::SourceLine& line : fault.lines())
    finding.lines.push_back({line.file(), line.line()});
  return finding;
}

}  // namespace sil::target
