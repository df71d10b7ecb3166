#include "target-agent/tools/coverage.h"

#include "target-agent/tools/tool.h"

namespace sil::tools {
namespace {

// The worker counts by itself, since the build has counters.
class CoverageRunner : public WatchedRunner {
 public:
  CoverageRunner(os::Command worker, supervise::Cancelled cancelled)
      : WatchedRunner(v1::TOOL_COVERAGE, std::move(cancelled)), worker_(std::move(worker)) {}

 private:
  os::Command prepare(v1::Load& /*request*/) override { return worker_; }
  void report(v1::RunResult& /*last*/) override {}

  os::Command worker_;
};

}  // namespace

std::unique_ptr<supervise::CaseRunner> open_coverage(os::Command worker,
                                                     supervise::Cancelled cancelled) {
  return std::make_unique<CoverageRunner>(std::move(worker), std::move(cancelled));
}

}  // namespace sil::tools
