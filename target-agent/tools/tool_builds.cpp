#include "target-agent/tools/tool_builds.h"

#include <stdexcept>

namespace sil::tools {
namespace {
namespace fs = std::filesystem;

class ToolToolchain : public build::Toolchain {
 public:
  ToolToolchain(v1::Tool tool, const build::Toolchain& plain, bool on_gpu)
      : tool_(tool), plain_(plain), on_gpu_(on_gpu) {}

  [[nodiscard]] std::vector<fs::path> programs() const override { return plain_.programs(); }
  [[nodiscard]] std::string name() const override { return plain_.name(); }

  void build(const build::Job& job) const override {
    if (tool_ == v1::TOOL_COVERAGE) {
      build_for_coverage(job);
    } else {
      build_for_debugger(job);
    }
  }

 private:
  void build_for_debugger(build::Job job) const {
    job.extra_compile_arguments = {"-O0", "-g"};
    if (on_gpu_) {
      std::erase_if(job.flags, [](const std::string& flag) { return flag == "-lineinfo"; });
      job.flags.insert(job.flags.end(), {"-G", "-g", "-Xptxas=-O0", "-Xcompiler=-O0"});
    }
    plain_.build(job);
  }

  void build_for_coverage(build::Job job) const {
    job.counts_lines = true;
    plain_.build(job);
  }

  v1::Tool tool_;
  const build::Toolchain& plain_;
  bool on_gpu_;
};

}  // namespace

std::unique_ptr<build::Toolchain> toolchain_for(v1::Tool tool, const build::Toolchain& plain,
                                                bool on_gpu) {
  if (tool != v1::TOOL_DEBUGGER && (tool != v1::TOOL_COVERAGE || on_gpu)) {
    throw std::invalid_argument("this target has no build for that tool");
  }
  return std::make_unique<ToolToolchain>(tool, plain, on_gpu);
}

}  // namespace sil::tools
