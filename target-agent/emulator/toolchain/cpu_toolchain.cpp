#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "common/cxx/tokens.h"
#include "common/os/files.h"
#include "common/os/system.h"
#include "target-agent/build/reached_code.h"
#include "target-agent/build/toolchain.h"
#include "target-agent/emulator/toolchain/build_probes.h"
#include "target-agent/emulator/toolchain/cpu_toolchain.h"
#include "target-agent/emulator/toolchain/flags.h"
#include "target-agent/emulator/toolchain/linking.h"
#include "target-agent/emulator/toolchain/rewrite.h"
#include "target-agent/emulator/toolchain/unsupported.h"

namespace sil::emulator {
namespace {

namespace fs = std::filesystem;

// CUDA code puns types and lets integers wrap, and nvcc lets it.
Arguments code_generation() {
  return {"-O2",
          // With DWARF 5, addr2line before 2.41 gives some lines of a header to the main file.
          "-gdwarf-4", "-g1", "-w", "-fPIC", "-fno-plt", "-fno-semantic-interposition",
          "-ffunction-sections", "-fdata-sections", "-fno-strict-aliasing", "-fwrapv",
          "-fno-math-errno", "-ffp-contract=off", "-U_FORTIFY_SOURCE", "-fmax-errors=10"};
}

// A kernel stays in one piece, so that any address in it leads to its start.
Arguments device_generation() {
  return {"-fno-reorder-blocks-and-partition", "-fstack-clash-protection"};
}

// Memory accesses call the worker's hooks; the sanitizer's own library is never linked. The
// compiler may add no load that the source lacks, and a hook must return to its caller, whose line
// it reports.
Arguments device_instrumentation() {
  return {"-fsanitize=thread,alignment",
          "-fno-builtin-memset",
          "-fno-hoist-adjacent-loads",
          "-fno-optimize-sibling-calls",
          "--param=tsan-distinguish-volatile=1",
          "--param=tsan-instrument-func-entry-exit=0",
          "-U__SANITIZE_THREAD__"};
}

// A thread that waits on a volatile variable lets others run only in the hooks.
struct NeedsHooks : std::exception {};

// Whether the user's own files have that word, outside comments and strings.
bool uses_volatile(const build::Job& job, const std::string& preprocessed) {
  const cxx::Tokens tokens = cxx::tokenize(preprocessed, cxx::Signs::apart);
  for (std::size_t at = 0; at < tokens.code.size(); ++at) {
    if (tokens[at] == "volatile" && !job.client_path_of(tokens.origin_of(at).file).empty())
      return true;
  }
  return false;
}

Arguments cuda_macros(const HostFlags& flags) {
  return {"-D__CUDACC__", "-D__CUDACC_VER_MAJOR__=12", "-D__CUDACC_VER_MINOR__=0",
          "-D__CUDACC_EXTENDED_LAMBDA__", fmt::format("-D__CUDA_ARCH__={}", flags.architecture),
          // These stay as they are, for the rewrite, and count as defined.
          "-D__global__=__global__", "-D__device__=__device__", "-D__shared__=__shared__",
          "-D__launch_bounds__=__launch_bounds__"};
}

void refuse_toolkit_headers(const fs::path& dependencies, const std::string& diagnostics) {
  const std::string read = fs::exists(dependencies) ? os::read_file(dependencies) : "";
  if (const auto header = toolkit_header(read + "\n" + diagnostics)) {
    throw build::BuildFailure(fmt::format("the CPU target has no <{}>", *header), true);
  }
}

class CpuToolchain final : public build::Toolchain {
 public:
  explicit CpuToolchain(CpuTools tools) : tools_(std::move(tools)) {}

  [[nodiscard]] std::vector<fs::path> programs() const override { return {tools_.find_compiler()}; }

  [[nodiscard]] std::string name() const override { return "cpu"; }

  void build(const build::Job& job) const override {
    try {
      build_part(job, Part::all);
    } catch (const build::BuildFailure& of_all) {
      // Coverage must count all. Of several units, only the toolkit's headers can be left out.
      const bool may_help =
          job.units.size() == 1 ? job.units[0].file.extension() == ".cu" : of_all.unsupported;
      if (job.counts_lines || !may_help || !job.client_path_of) throw;
      try {
        build_part(job, Part::reached);
      } catch (build::BuildFailure& of_reached) {
        if (of_all.unsupported) of_reached = of_all;
        throw;
      }
    }
  }

 private:
  enum class Part { all, reached };

  void build_part(const build::Job& job, Part part) const {
    try {
      build_with(job, job.is_checked, part);
    } catch (const NeedsHooks&) {
      build_with(job, true, part);
    }
  }

  void build_with(const build::Job& job, bool has_hooks, Part part) const {
    const HostFlags flags = translate_flags(job.flags);
    // Code that calls a library needs its header, which is refused.
    refuse_gpu_libraries(job, flags, part == Part::reached);
    if (flags.has_default_stream_per_thread) {
      throw build::BuildFailure(
          "the CPU target cannot run code built with `--default-stream per-thread`", true);
    }
    BuildProbes probes(job);
    Arguments objects;
    for (const build::Unit& unit : job.units) {
      const std::string stem = job.folder / fmt::format("cpu-{}", objects.size());
      fs::remove(stem + ".d");
      try {
        compile(job, flags, has_hooks, part, probes, unit.file, stem);
      } catch (const build::BuildFailure& failure) {
        const std::string said = build::without_quoted_source(failure.message);
        refuse_toolkit_headers(stem + ".d", said);
        const auto construct = unsupported_construct(said);
        if (construct) throw build::BuildFailure(*construct, true);
        throw;
      }
      refuse_toolkit_headers(stem + ".d", "");
      objects.push_back(stem + ".o");
    }
    link_for_worker(job, flags, tools_.find_compiler(), objects, job.export_arguments);
  }

  void compile(const build::Job& job, const HostFlags& flags, bool has_hooks, Part part,
               BuildProbes& probes, const fs::path& source, const std::string& stem) const {
    const bool is_c = source.extension() == ".c";
    const Arguments compiler =
        Arguments{tools_.find_compiler(), is_c ? "-std=gnu11" : "-std=gnu++" + flags.standard} +
        code_generation();
    if (source.extension() != ".cu") {
      job.run(compiler + job.preprocessor_arguments + reading(job, is_c ? "c" : "c++") +
              listing_in(stem) + flags.compile + job.extra_compile_arguments +
              Arguments{"-c", source, "-o", stem + ".o"});
      return;
    }
    const Arguments for_device =
        compiler + device_generation() +
        (has_hooks ? device_instrumentation() : Arguments{"-DSILPIL_CPU_UNCHECKED"});
    const Arguments users = flags.compile + job.extra_compile_arguments;
    const auto compile_after = [&](const Arguments& runtime) {
      const std::string preprocessed = stem + ".ii";
      const Arguments preprocess = for_device + job.preprocessor_arguments + reading(job, "c++") +
                                   cuda_macros(flags) + runtime + users + Arguments{source};
      if (part == Part::all)
        job.run(preprocess + listing_in(stem) + Arguments{"-E", "-o", preprocessed});
      const std::string text =
          part == Part::all ? os::read_file(preprocessed) : build::reached_code(job, preprocess);
      if (!has_hooks && uses_volatile(job, text)) throw NeedsHooks();
      probes.compile_unit(text, [&](const std::string& cuda) {
        os::write_file(preprocessed, rewrite_cuda(cuda));
        job.run(for_device + users + Arguments{"-c", preprocessed, "-o", stem + ".o"});
      });
    };
    try {
      const std::string header = stem + ".h";
      if (part == Part::all && users.empty() &&
          precompile(job, for_device + cuda_macros(flags), header))
        return compile_after({"-fpch-preprocess", "-fpch-deps", "-include", header});
    } catch (const build::BuildFailure&) {
      // It is told below, in words that don't depend on what the cache holds.
    }
    compile_after({"-include", "cuda_runtime.h"});
  }

  [[nodiscard]] Arguments reading(const build::Job& job, const char* language) const {
    return {"-I",
            tools_.headers,
            "-idirafter",
            job.stand_ins,
            "-DSILPIL_CPU_TARGET",
            "-D__declspec(x)=",
            "-x",
            language};
  }

  static Arguments listing_in(const std::string& stem) { return {"-MD", "-MF", stem + ".d"}; }

  // Whether a folder of the user's may have a header that ours would take for their own.
  [[nodiscard]] bool is_shadowed(const build::Job& job) const {
    for (const std::string& argument : job.preprocessor_arguments) {
      for (const fs::path& entry : os::entries_of(argument.substr(2))) {
        if (fs::exists(tools_.headers / entry.filename()) ||
            fs::exists("/usr/include" / entry.filename()))
          return true;
      }
    }
    return false;
  }

  // Makes `header` stand for a precompiled cuda_runtime.h, if that is to be had.
  [[nodiscard]] bool precompile(const build::Job& job, const Arguments& compiler,
                                const std::string& header) const {
    if (!job.share || is_shadowed(job)) return false;
    os::write_file(header, "#include <cuda_runtime.h>\n");
    const std::string compiled = header + ".gch";
    return job.share(fmt::format("{}", fmt::join(compiler, "\n")), compiled, [&] {
      job.run(compiler + reading(job, "c++-header") + listing_in(compiled) +
              Arguments{header, "-o", compiled});
    });
  }

  CpuTools tools_;
};

}  // namespace

std::unique_ptr<build::Toolchain> make_toolchain(CpuTools tools) {
  return std::make_unique<CpuToolchain>(std::move(tools));
}

}  // namespace sil::emulator
