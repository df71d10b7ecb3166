#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "common/os/cuda_folders.h"
#include "common/os/files.h"
#include "common/os/name_tables.h"
#include "target-agent/build/architecture.h"
#include "target-agent/build/prebuilt.h"
#include "target-agent/build/staggered_copy.h"
#include "target-agent/build/toolchain.h"
#include "target-agent/build/toolkit.h"
#include "target-agent/include/silpil/resources.h"

namespace sil::build {
namespace {
namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;

void append(Arguments& to, const Arguments& more) { to.insert(to.end(), more.begin(), more.end()); }

// What the user's flags say, and the architecture that follows from them.
struct Flags {
  Arguments kept;
  ArchitectureOptions wanted;
  Architecture architecture;
  bool relocatable = false;
  bool debug = false;
  bool signed_char = false;
};

Flags sort_flags(const Arguments& flags) {
  Flags sorted;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const std::size_t equals = flags[i].find_first_of("= ");
    const std::string name = flags[i].substr(0, equals);
    const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
      return std::find(names.begin(), names.end(), name) != names.end();
    };
    const auto take_value = [&] {
      if (equals != std::string::npos) return flags[i].substr(equals + 1);
      return i + 1 < flags.size() ? flags[++i] : std::string();
    };
    if (is_architecture_option(name)) {
      sorted.wanted.emplace_back(name, take_value());
    } else if (is_one_of({"-rdc", "--relocatable-device-code"})) {
      sorted.relocatable = take_value() == "true";
    } else if (is_one_of({"-dc", "--device-c"})) {
      sorted.relocatable = true;
    } else {
      sorted.debug = sorted.debug || is_one_of({"-G", "--device-debug"});
      sorted.signed_char =
          sorted.signed_char || flags[i].find("-fsigned-char") != std::string::npos;
      sorted.kept.push_back(flags[i]);
    }
  }
  return sorted;
}

constexpr const char* kSplitVariable = "is treated as a static definition";

bool asks_for_separate_compilation(const std::string& diagnostics) {
  const std::array signs = {kSplitVariable, "Unresolved extern function",
                            "Unresolved extern variable", "requires separate compilation",
                            "only allowed on the compute_35"};
  return std::any_of(signs.begin(), signs.end(),
                     [&](const char* sign) { return diagnostics.find(sign) != std::string::npos; });
}

// The functions that runtime_shim.cpp stands in for.
std::string wrap_option() {
  std::string option = "--wrap=exit,--wrap=__cudaPopCallConfiguration";
  for (const char* name :
       {"GetLastError", "DeviceReset", "Malloc", "MallocPitch", "Free", "MallocHost", "HostAlloc",
        "MallocManaged", "MallocAsync", "Malloc3D", "HostRegister", "StreamWaitEvent"}) {
    option += fmt::format(",--wrap=cuda{}", name);
  }
  for (const char* name : {"Memcpy", "Memcpy2D", "Memset"}) {
    option += fmt::format(",--wrap=cuda{0},--wrap=cuda{0}_ptds", name);
  }
  for (const char* name :
       {"Memcpy", "Memcpy2D", "Memset", "MemcpyFromSymbol", "MemcpyToSymbol", "Free"}) {
    option += fmt::format(",--wrap=cuda{0}Async,--wrap=cuda{0}Async_ptsz", name);
  }
  for (const char* name : {"cudaLaunchKernel", "__cudaLaunchKernel", "cudaLaunchKernelExC",
                           "cudaLaunchCooperativeKernel", "cudaGraphLaunch"}) {
    option += fmt::format(",--wrap={0},--wrap={0}_ptsz", name);
  }
  for (const char* name : {"RegisterFunction", "RegisterVar", "RegisterManagedVar", "GetKernel"})
    option += fmt::format(",--wrap=__cuda{}", name);
  option += ",--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=_Znam";
#define SIL_OPTION(name, ...) ",--wrap=" #name
  return option + SIL_MAKERS_AND_FREERS(SIL_OPTION, SIL_OPTION);
#undef SIL_OPTION
}

class GpuToolchain : public Toolchain {
 public:
  explicit GpuToolchain(Gpu gpu) : gpu_(std::move(gpu)) {}

  [[nodiscard]] std::vector<fs::path> programs() const override {
    return {find_nvcc(), host_compiler()};
  }

  [[nodiscard]] std::string name() const override {
    return fmt::format("gpu {} {} {}", gpu_.architecture, gpu_.driver, gpu_.needs_unsigned_char);
  }

  void build(const Job& job) const override {
    const fs::path nvcc = find_nvcc();
    const std::string version = toolkit_version(nvcc);
    if (const auto reason = why_too_new(version, gpu_.driver)) throw BuildFailure(*reason);
    Flags flags = sort_flags(job.flags);
    flags.architecture =
        choose_architecture(gpu_.architecture, flags.wanted, version, architectures_of(nvcc));
    if (!flags.architecture.fallback.empty()) job.note(flags.architecture.fallback);
    const auto exports = [](const Unit& unit) { return unit.exports_functions; };
    if (job.kernels && std::count_if(job.units.begin(), job.units.end(), exports) > 1) {
      flags.relocatable = true;
    }
    const auto holds_relocatable_code = [](const fs::path& library) {
      return library.extension() == ".a" &&
             os::name_tables_of(os::read_file(library)).find("__nv_relfatbin") != std::string::npos;
    };
    if (std::any_of(job.prebuilt.begin(), job.prebuilt.end(), holds_relocatable_code)) {
      flags.relocatable = true;
    }
    try {
      build_with(job, flags);
    } catch (const BuildFailure& failure) {
      if (flags.relocatable ||
          !asks_for_separate_compilation(without_quoted_source(failure.message)))
        throw;
      flags.relocatable = true;
      build_with(job, flags);
    }
  }

  [[nodiscard]] const Toolchain* draft() const override {
    std::call_once(draft_made_, [&] { draft_ = make_draft_toolchain(gpu_); });
    return draft_.get();
  }

 private:
  void build_with(const Job& job, const Flags& flags) const {
    Arguments nvcc = {find_nvcc().string()};
    append(nvcc, flags.architecture.arguments);
    if (std::getenv("SIL_CXX") != nullptr) append(nvcc, {"-ccbin", host_compiler().string()});
    if (flags.relocatable) nvcc.emplace_back("-rdc=true");
    StaggeredCopy copy(job, nvcc, !flags.architecture.fallback.empty(), flags.relocatable);
    if (!flags.debug) nvcc.emplace_back("-lineinfo");
    if (gpu_.needs_unsigned_char && !flags.signed_char) append(nvcc, kUnsignedCharFlags);
    append(nvcc, job.preprocessor_arguments);
    const auto toolkit = os::CudaFolders::of_this_machine();
    for (const std::string& flag : flags.kept)
      nvcc.push_back(flag.starts_with("-l") ? toolkit.link_argument(flag.substr(2)) : flag);
    append(nvcc, toolkit.compile_arguments());
    append(nvcc, {"-isystem", job.stand_ins});
    // For read_spills(). What the driver compiles from PTX may spill otherwise.
    if (flags.architecture.fallback.empty()) append(nvcc, {"-Xptxas", "-v"});
    if (job.kernels) {
      build_cubin(job, nvcc, flags, copy);
    } else {
      build_shared_object(job, nvcc, flags, toolkit, copy);
    }
    copy.store();
  }

  static std::string compile(const Job& job, Arguments command, const fs::path& source,
                             const fs::path& output, StaggeredCopy& copy) {
    append(command, copy.arguments_for(source));
    append(command, {"-MD", "-MF", output.string() + ".d", "-o", output.string(), source.string()});
    const std::string warnings = job.run(command);
    // nvcc only warns that it gives each file a variable of its own, which would then be unset.
    if (job.units.size() > 1 &&
        without_quoted_source(warnings).find(kSplitVariable) != std::string::npos) {
      throw BuildFailure(warnings);
    }
    copy.add(source, warnings);
    return output.string();
  }

  // A cubin needs neither the runtime nor a host link, and builds three times faster. For a GPU
  // that the toolkit does not know, it is wrapped as target-agent/cuda/device_image.h describes.
  static void build_cubin(const Job& job, Arguments nvcc, const Flags& flags, StaggeredCopy& copy) {
    const bool has_ptx = !flags.architecture.fallback.empty();
    append(nvcc, has_ptx ? Arguments{"-fatbin", "-Xfatbin=-compress=false"} : Arguments{"-cubin"});
    const std::string extension = has_ptx ? ".fatbin" : ".cubin";
    Arguments cubins;
    for (const Unit& unit : job.units) {
      if (unit.file.extension() != ".cu") {
        if (unit.exports_functions) throw BuildFailure("a kernel must be in a .cu file");
      } else if (flags.relocatable) {
        cubins.push_back(compile(job, nvcc, unit.file, unit.file.string() + extension, copy));
      } else if (unit.exports_functions) {
        compile(job, nvcc, unit.file, job.output, copy);
      }
    }
    if (!flags.relocatable) return;
    append(nvcc, cubins);
    append(nvcc, {"-dlink", "-o", job.output.string()});
    job.run(nvcc);
    if (!has_ptx) return;
    std::string all = os::read_file(job.output);
    for (const std::string& part : cubins) all += os::read_file(part);
    os::write_file(job.output, all);
  }

  static void build_shared_object(const Job& job, Arguments nvcc, const Flags& flags,
                                  const os::CudaFolders& toolkit, StaggeredCopy& copy) {
    append(nvcc, {"-Xcompiler", "-fPIC,-ffunction-sections,-fdata-sections"});
    // For the lines of leaks. With DWARF 5, addr2line 2.40 names the wrong file.
    if (!flags.debug) append(nvcc, {"-Xcompiler", "-gdwarf-4,-g1"});
    Arguments link = nvcc;
    nvcc.emplace_back("-c");
    std::vector<fs::path> sources;
    sources.reserve(job.units.size() + 1);
    for (const Unit& unit : job.units) sources.push_back(unit.file);
    sources.push_back(job.folder / "shim.cpp");
    os::write_file(sources.back(), "#include <silpil/runtime_shim.cpp>\n");
    for (const fs::path& source : sources) {
      if (source == sources.back()) copy.start();
      link.push_back(compile(job, nvcc, source, source.string() + ".o", copy));
    }
    append(link, prebuilt_link_arguments(job));
    append(link, {"-shared", "-o", job.output.string(), "-Xlinker", wrap_option()});
    if (!flags.relocatable) link.emplace_back("--no-device-link");
    append(link, job.export_arguments);
    Arguments libraries = job.libraries;
    append(libraries, job.gpu_libraries);
    for (const std::string& flag : flags.kept) {
      if (flag.starts_with("-lcudnn")) libraries.push_back(flag.substr(2));
    }
    append(link, toolkit.link_arguments(libraries));
    for (const fs::path& folder : toolkit.folders_to_link(libraries))
      append(link, {"-Xlinker", "-rpath=" + folder.string()});
    job.run(link);
  }

  Gpu gpu_;
  mutable std::once_flag draft_made_;
  mutable std::unique_ptr<Toolchain> draft_;
};

}  // namespace

std::unique_ptr<Toolchain> make_gpu_toolchain(Gpu gpu) {
  return std::make_unique<GpuToolchain>(std::move(gpu));
}

}  // namespace sil::build
