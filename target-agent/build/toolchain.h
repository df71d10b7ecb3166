#pragma once

#include <exception>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace sil::build {

// A translation unit. It may be generated: then it includes one source and exports its functions.
struct Unit {
  // Its extension gives the language: .cu, .cpp or .c.
  std::filesystem::path file;
  bool exports_functions = false;
};

// One build, with every path as it is on this machine.
struct Job {
  // Kernels rather than host functions are exported.
  bool kernels = false;
  // How many are exported.
  int functions = 1;
  // The CPU target's detectors are wanted.
  bool is_checked = true;
  // The CPU target is to compile the source, even where it has nvcc.
  bool is_twin = false;
  // A GPU's kernels get the copy that staggered_copy.h describes.
  bool is_staggered = false;
  // The CPU target is to count how often each line and branch of device code runs.
  bool counts_lines = false;
  // Private and empty but for generated units. Every compilation leaves the list of the files that
  // it read here, as a make rule in a file named *.d; the cache depends on them.
  std::filesystem::path folder;
  // The file to make.
  std::filesystem::path output;
  std::vector<Unit> units;
  // Sources that come prebuilt: libraries to link, or a device image.
  std::vector<std::filesystem::path> prebuilt;
  // Of what is exported.
  std::vector<std::string> names;
  // -I arguments: the suite's, then the one that finds silpil/module.h.
  std::vector<std::string> preprocessor_arguments;
  // The folder with our stand-ins for MATLAB's headers, which is searched after all of the user's.
  std::string stand_ins;
  // As nvcc spells them.
  std::vector<std::string> flags;
  std::vector<std::string> libraries;
  std::vector<std::string> gpu_libraries;
  // Linker arguments that export the names "sil_*", and drop whatever those don't reach.
  std::vector<std::string> export_arguments;
  // For the host compiler of the CPU target, after all of its own.
  std::vector<std::string> extra_compile_arguments;
  // What the client calls a file that a compiler named. Empty unless it is one of the user's.
  std::function<std::string(const std::string& file)> client_path_of;
  // Puts a file that many builds can use at `file`, from the cache or else by `make`, which leaves
  // a *.d beside it. `recipe` is all that sets it apart. False if room is short, or if nobody has
  // asked for it before, as one build does not repay it. May be empty.
  std::function<bool(const std::string& recipe, const std::filesystem::path& file,
                     const std::function<void()>& make)>
      share;
  // Tells the user, in a sentence, of something unusual about the build, even if that fails.
  std::function<void(const std::string& sentence)> note;
  // Runs a tool, and returns the start of its output. Throws BuildFailure with that if it fails.
  // Two may run at once.
  std::function<std::string(const std::vector<std::string>& arguments)> run;
};

// The user's code does not build, or, if `unsupported`, uses what this target can't run.
struct BuildFailure : std::exception {
  explicit BuildFailure(std::string text, bool is_unsupported = false)
      : message(std::move(text)), unsupported(is_unsupported) {}
  std::string message;
  bool unsupported;
};

// A compiler's output without the lines of source that it quotes, which may say anything.
std::string without_quoted_source(const std::string& output);

// Turns sources into what one kind of worker loads: a cubin, or a shared object for the GPU, the
// CPU target or references.
//
// The Builder prepares a Job, calls build(), and caches the file that it makes. A toolchain runs
// its tools only through Job::run, which observes what they read.
//
// Whatever changes its output must be in name(), in programs() or in a file that a tool opens.
// Otherwise a stale build is reused. Thread-safe.
class Toolchain {
 public:
  virtual ~Toolchain() = default;

  // The programs that it runs. A change to any of them outdates its builds. The first is the
  // compiler that reports name. Throws BuildFailure if one is missing.
  [[nodiscard]] virtual std::vector<std::filesystem::path> programs() const = 0;

  // Whatever else sets its builds apart from those of other toolchains: "gpu sm_90".
  [[nodiscard]] virtual std::string name() const = 0;

  // It is the CPU target's, and builds with nvcc where it can.
  [[nodiscard]] virtual bool runs_ptx() const { return false; }

  // Throws BuildFailure.
  virtual void build(const Job& job) const = 0;

  // One that builds some kernels much sooner, and perhaps to other code. Null if there is none. The
  // first call is slow.
  [[nodiscard]] virtual const Toolchain* draft() const { return nullptr; }
};

// The C++ compiler of this machine: SIL_CXX, else g++. Throws BuildFailure if there is none.
std::filesystem::path host_compiler();

// nvcc's flags for an unsigned plain `char`. The first sets the macros, the second the device's
// code.
inline const std::vector<std::string> kUnsignedCharFlags = {"-Xcompiler", "-funsigned-char",
                                                            "-Xcicc", "--unsigned_chars"};

// What code is built for.
struct Gpu {
  // "sm_87".
  std::string architecture;
  // The newest CUDA that its driver supports, "12.6". Empty if unknown.
  std::string driver;
  // Plain `char` is unsigned on its machine, but not on this one.
  bool needs_unsigned_char = false;
};

std::unique_ptr<Toolchain> make_gpu_toolchain(Gpu gpu);
// Null without NVRTC 11.1 or later.
std::unique_ptr<Toolchain> make_draft_toolchain(const Gpu& gpu);
std::unique_ptr<Toolchain> make_cpu_toolchain();
std::unique_ptr<Toolchain> make_reference_toolchain();

}  // namespace sil::build
