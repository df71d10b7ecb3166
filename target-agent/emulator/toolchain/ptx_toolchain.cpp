// The PTX front end. nvcc compiles host code as for a GPU, and its PTX is translated to C++.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "common/os/cuda_folders.h"
#include "common/os/files.h"
#include "common/ptx/parse.h"
#include "target-agent/build/spills.h"
#include "target-agent/build/toolkit.h"
#include "target-agent/emulator/ptx/compiling.h"
#include "target-agent/emulator/ptx/translate.h"
#include "target-agent/emulator/toolchain/build_probes.h"
#include "target-agent/emulator/toolchain/cpu_toolchain.h"
#include "target-agent/emulator/toolchain/linking.h"
#include "target-agent/emulator/toolchain/ptx_exports.h"
#include "target-agent/emulator/toolchain/runtime_names.h"
#include "target-agent/emulator/toolchain/unsupported.h"

namespace sil::emulator {
namespace {

// The oldest that CUDA 13 builds for.
constexpr int kOldestArchitecture = 750;

translation::Input read_ptx(const std::filesystem::path& file) {
  std::string text = os::read_file(file);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  try {
    return {file.string(), ptx::parse(text)};
  } catch (const ptx::SyntaxError& error) {
    throw build::BuildFailure(fmt::format("{}:{}: {}", file.string(), error.line, error.what()));
  }
}

// nvcc's host code for module `number` calls this to register it. With separate compilation its
// name is given; otherwise it is what __cudaRegisterFatBinary was renamed to.
std::string registration_of(std::size_t number, const std::string& linked_id) {
  const std::string handle =
      fmt::format("silpil_cpu::register_module(silpil_ptx::program, {})", number);
  if (linked_id.empty())
    return fmt::format("extern \"C\" void** silpil_module_{}() {{ return {}; }}\n", number, handle);
  return fmt::format(
      "extern \"C\" void __cudaRegisterLinkedBinary{}(void (*name_all)(void**)) {{ name_all({}); "
      "}}\n",
      linked_id, handle);
}

// Whether nvcc might build it for a newer GPU.
bool needs_newer_architecture(const std::string& diagnostics) {
  const std::string said = build::without_quoted_source(diagnostics);
  return std::ranges::any_of(std::array{"requires .target", "on .target", "luster", "sm_9"},
                             [&](const char* sign) { return said.find(sign) != said.npos; });
}

// Returns its number. A file that is not the user's has no `path`, and is not counted.
std::optional<unsigned> add_statement(v1::BranchTable& table, const std::string& path,
                                      unsigned line) {
  if (path.empty()) return std::nullopt;
  const auto file = std::ranges::find(table.files(), path) - table.files().begin();
  if (file == table.files_size()) table.add_files(path);
  v1::BranchTable::Statement& statement = *table.add_statements();
  statement.set_file(file);
  statement.set_line(line);
  return table.statements_size() - 1;
}

class PtxToolchain final : public build::Toolchain {
 public:
  explicit PtxToolchain(CpuTools tools) : tools_(std::move(tools)) {}

  [[nodiscard]] std::vector<std::filesystem::path> programs() const override {
    return {build::find_nvcc(), tools_.find_compiler()};
  }

  [[nodiscard]] std::string name() const override {
    return fmt::format("cpu ptx {}", fmt::join(translation::processor_arguments(), " "));
  }

  void build(const build::Job& job) const override {
    if (is_ptx_alone(job)) return build_ptx_file(job);
    const HostFlags flags = translate_flags(job.flags);
    refuse_gpu_libraries(job, flags, true);
    const int number = std::max(flags.architecture, kOldestArchitecture);
    const std::string architecture = fmt::format("sm_{}{}", number / 10, flags.architecture_suffix);
    try {
      build_sources(job, flags, architecture);
    } catch (const build::BuildFailure& failure) {
      // A GPU's own architecture overrides the flags, so code may count on a newer one.
      if (number < 900 && flags.jetson == nullptr && needs_newer_architecture(failure.message))
        return build_sources(job, flags, "sm_90a");
      if (!failure.unsupported) require_fit_toolkit(job, architecture);
      throw;
    }
  }

 private:
  // Throws an unsupported BuildFailure if this nvcc fails whatever the code.
  void require_fit_toolkit(const build::Job& job, const std::string& architecture) const {
    const std::string stem = job.folder / "empty";
    os::write_file(stem + ".cu", "");
    try {
      job.run(nvcc_for(architecture) + Arguments{"-E", stem + ".cu", "-o", stem + ".ii"});
    } catch (const build::BuildFailure& failure) {
      const std::string said = build::without_quoted_source(failure.message);
      const std::size_t start = std::min(said.find("error"), said.find("fatal"));
      const std::string reason = said.substr(start == said.npos ? 0 : start);
      throw build::BuildFailure(fmt::format("this nvcc builds nothing for {} ({})", architecture,
                                            reason.substr(0, reason.find('\n'))),
                                true);
    }
  }

  [[nodiscard]] Arguments nvcc_for(const std::string& architecture) const {
    Arguments nvcc = {build::find_nvcc(), "-arch=" + architecture};
    if (std::getenv("SIL_CXX") == nullptr) return nvcc;
    return nvcc + Arguments{"-ccbin", tools_.find_compiler()};
  }

  void build_ptx_file(build::Job job) const {
    const translation::Input input = read_ptx(job.prebuilt[0]);
    const std::string exports = exports_of_ptx(input.module, job.names);
    const std::string object = compile_translated(job, {input}, {}, exports);
    job.prebuilt.clear();
    job.libraries.clear();
    link_for_worker(job, {}, tools_.find_compiler(), {object}, job.export_arguments);
  }

  void build_sources(const build::Job& job, const HostFlags& flags,
                     const std::string& architecture) const {
    const auto is_cuda = [](const build::Unit& unit) { return unit.file.extension() == ".cu"; };
    const bool is_separate = flags.is_relocatable || std::ranges::count_if(job.units, is_cuda) > 1;
    const Arguments nvcc = nvcc_command(job, flags, architecture, is_separate);
    std::vector<translation::Input> inputs;
    std::string registrations;
    Arguments objects;
    RuntimeNames names;
    translation::Options options{.may_fuse = flags.may_fuse};
    for (const build::Unit& unit : job.units) {
      objects.push_back(compile(job, nvcc, unit.file, options));
      names.add(job, objects.back(), fmt::format("silpil_module_{}", inputs.size()));
      if (!is_cuda(unit)) continue;
      const std::string kept = job.folder / unit.file.stem();
      registrations +=
          registration_of(inputs.size(), is_separate ? os::read_file(kept + ".module_id") : "");
      inputs.push_back(read_ptx(kept + ".ptx"));
    }
    if (names.needs_versioned_calls()) {
      const std::filesystem::path adapter = job.folder / "adapter.cpp";
      os::write_file(adapter, fmt::format("#include \"{}\"\n",
                                          (tools_.adapter / "versioned_calls.h").string()));
      objects.push_back(compile(job, nvcc, adapter, options));
    }
    options.has_default_stream_per_thread = names.has_default_stream_per_thread();
    objects.push_back(compile_translated(job, std::move(inputs), std::move(options),
                                         registrations + names.refusals()));
    const std::string script = job.folder / "ptx-exports.map";
    os::write_file(script, names.version_script());
    link_for_worker(job, flags, tools_.find_compiler(), objects + Arguments{"-ldl", "-lrt"},
                    {"-Xlinker", "--version-script=" + script, "-Xlinker", "--gc-sections"});
  }

  // ptxas runs too, because it alone checks inline PTX and the limits of the device.
  [[nodiscard]] Arguments nvcc_command(const build::Job& job, const HostFlags& flags,
                                       const std::string& architecture, bool is_separate) const {
    Arguments nvcc =
        nvcc_for(architecture) +
        Arguments{"-lineinfo", "-Xptxas=-v", "-DSILPIL_CPU_TARGET", "--keep", "--keep-dir",
                  job.folder,
                  // With DWARF 5, addr2line 2.40 names the wrong file for a leak.
                  "-Xcompiler", "-fPIC,-ffunction-sections,-fdata-sections,-gdwarf-4,-g1"};
    if (is_separate) nvcc.emplace_back("-rdc=true");
    for (const std::string& argument : job.extra_compile_arguments)
      nvcc.push_back("-Xcompiler=" + (argument == "-g" ? "-g2" : argument));
    return nvcc + job.preprocessor_arguments + flags.for_nvcc +
           os::CudaFolders::of_this_machine().compile_arguments() +
           Arguments{"-isystem", job.stand_ins};
  }

  static std::string compile(const build::Job& job, const Arguments& nvcc,
                             const std::filesystem::path& source, translation::Options& options) {
    std::string object = source.string() + ".ptx.o";
    try {
      options.registers.merge(build::registers_in(
          job.run(nvcc + Arguments{"-c", "-MD", "-MF", object + ".d", "-o", object, source})));
    } catch (const build::BuildFailure& failure) {
      const auto header = missing_toolkit_header(build::without_quoted_source(failure.message));
      if (header) throw build::BuildFailure(*header, true);
      throw;
    }
    return object;
  }

  [[nodiscard]] std::string compile_translated(const build::Job& job,
                                               std::vector<translation::Input> inputs,
                                               translation::Options options,
                                               const std::string& ending) const {
    if (job.client_path_of)
      options.is_users_file = [&](const auto& file) { return !job.client_path_of(file).empty(); };
    options.is_checked = job.is_checked;
    options.has_source_lines = !job.extra_compile_arguments.empty();
    v1::BranchTable counted;
    if (job.counts_lines) {
      options.add_counter = [&](const std::string& file, unsigned line) {
        return add_statement(counted, job.client_path_of(file), line);
      };
    }
    std::string text = "#include <silpil_cpu/hooks.h>\n";
    try {
      if (!inputs.empty()) text += translation::translate(std::move(inputs), options);
    } catch (const translation::BadPtx& mistake) {
      throw build::BuildFailure(mistake.what());
    }
    const std::string stem = job.folder / "translated";
    os::write_file(stem + ".cpp", text + ending + (job.counts_lines ? export_of(counted) : ""));
    job.run(Arguments{tools_.find_compiler()} +
            translation::compiler_arguments(text.size(), tools_.headers) +
            job.extra_compile_arguments +
            Arguments{"-MD", "-MF", stem + ".d", "-c", stem + ".cpp", "-o", stem + ".o"});
    return stem + ".o";
  }

  CpuTools tools_;
};

}  // namespace

bool is_ptx_alone(const build::Job& job) {
  return job.prebuilt.size() == 1 && job.prebuilt[0].extension() == ".ptx";
}

std::unique_ptr<build::Toolchain> make_ptx_toolchain(CpuTools tools) {
  return std::make_unique<PtxToolchain>(std::move(tools));
}

}  // namespace sil::emulator
