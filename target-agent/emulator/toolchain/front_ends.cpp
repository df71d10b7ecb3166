// Chooses between the two front ends, for each build.
#include <fmt/core.h>

#include <cstdlib>
#include <optional>

#include "common/os/files.h"
#include "common/os/name_tables.h"
#include "target-agent/build/toolkit.h"
#include "target-agent/emulator/toolchain/cpu_toolchain.h"

namespace sil::emulator {
namespace {

constexpr const char* kFrontEndVariable = "SIL_CPU_FRONT_END";

constexpr const char* kHowToGetNvcc =
    "; with nvcc it would run the code's PTX, and `pip install nvidia-cuda-nvcc nvidia-cuda-cccl` "
    "installs that, though not libraries such as cuBLAS";

// "source", "ptx", or empty to leave it open.
std::string forced_front_end() {
  const char* value = std::getenv(kFrontEndVariable);
  std::string forced = value != nullptr ? value : "";
  if (forced.empty() || forced == "source" || forced == "ptx") return forced;
  throw build::BuildFailure(
      fmt::format("{} is `{}`, but must be `source` or `ptx`", kFrontEndVariable, forced));
}

std::optional<std::filesystem::path> nvcc_if_found() {
  try {
    return build::find_nvcc();
  } catch (const build::BuildFailure&) {
    return std::nullopt;
  }
}

// The linker has dropped what the exported functions don't reach, so a thread may come to this.
bool has_refusal(const build::Job& job) {
  const auto is_in = [](const std::string& names) {
    return names.find("silpil_cpu11unsupported") != std::string::npos;
  };
  // Most builds don't even mention it, and are spared a run of nm.
  return is_in(os::name_tables_of(os::read_file(job.output))) &&
         is_in(job.run({"nm", "--dynamic", "--undefined-only", job.output}));
}

class FrontEnds final : public build::Toolchain {
 public:
  explicit FrontEnds(const CpuTools& tools)
      : source_(make_toolchain(tools)), ptx_(make_ptx_toolchain(tools)) {}

  [[nodiscard]] std::vector<std::filesystem::path> programs() const override {
    std::vector<std::filesystem::path> all = source_->programs();
    if (const auto nvcc = forced_front_end() == "source" ? std::nullopt : nvcc_if_found())
      all.push_back(*nvcc);
    return all;
  }

  [[nodiscard]] std::string name() const override {
    return ptx_->name() + " " + forced_front_end();
  }

  [[nodiscard]] bool runs_ptx() const override {
    const std::string forced = forced_front_end();
    return forced == "ptx" || (forced.empty() && nvcc_if_found());
  }

  void build(const build::Job& job) const override {
    const std::string forced = forced_front_end();
    if (forced == "ptx" && job.is_twin)
      throw build::BuildFailure("only the PTX front end is to be used", true);
    if (job.is_twin) return source_->build(job);
    if (forced == "ptx" || is_ptx_alone(job)) return ptx_->build(job);
    if (forced == "source") return source_->build(job);
    if (!nvcc_if_found()) return build_without_nvcc(job);
    // Only the source has the variables that a debugger shows, and the conditions as written.
    const bool is_for_tool = job.counts_lines || !job.extra_compile_arguments.empty();
    if (is_for_tool && builds_from_source(job) && !has_refusal(job)) return;
    try {
      ptx_->build(job);
    } catch (const build::BuildFailure& failure) {
      if (!failure.unsupported || !builds_from_source(job)) throw;
      job.note(fmt::format("The CPU target compiled the source and ran no PTX, because {}.",
                           failure.message));
    }
  }

 private:
  void build_without_nvcc(const build::Job& job) const try {
    source_->build(job);
  } catch (build::BuildFailure& failure) {
    if (failure.unsupported && job.prebuilt.empty()) failure.message += kHowToGetNvcc;
    throw;
  }

  [[nodiscard]] bool builds_from_source(const build::Job& job) const try {
    source_->build(job);
    return true;
  } catch (const build::BuildFailure& failure) {
    if (!failure.unsupported) throw;
    return false;
  }

  std::unique_ptr<build::Toolchain> source_;
  std::unique_ptr<build::Toolchain> ptx_;
};

}  // namespace
}  // namespace sil::emulator

std::unique_ptr<sil::build::Toolchain> sil::build::make_cpu_toolchain() {
  const std::filesystem::path data = os::installation_root() / "share/silpil";
  return std::make_unique<emulator::FrontEnds>(
      emulator::CpuTools{host_compiler, data / "cuda", data / "cuda-adapter"});
}
