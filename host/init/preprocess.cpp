#include "host/init/preprocess.h"

#include <fmt/core.h>

#include "host/support/input_error.h"
#include "host/target/source_files.h"
#include "target-agent/os/files.h"
#include "target-agent/os/process.h"
#include "target-agent/os/system.h"

namespace sil::init {
namespace fs = std::filesystem;

std::string preprocessed(const fs::path& source, const std::vector<fs::path>& folders,
                         const std::vector<std::string>& defines) {
  constexpr std::uintmax_t kLargest = 16 << 20;
  if (fs::file_size(source) > kLargest)
    throw InputError(
        fmt::format("{}: a source may have at most {} MiB", source.string(), kLargest >> 20));
  const os::TemporaryFolder scratch(os::scratch_folder());
  const fs::path blanks = scratch.path() / "blank";
  const fs::path output = scratch.path() / "output";
  target::SourceFiles files;
  if (files.text_of(source).find('\0') != std::string::npos)
    throw InputError(source.string() +
                     ": this is not text in UTF-8 or ASCII, so no compiler can read it");
  for (const auto& [file, digest] : files.closure({source}, folders, defines)) {
    for (const target::Include& include : target::includes_of(files.text_of(file))) {
      const fs::path name = fs::path(include.name).lexically_normal();
      // Headers choose their types by these.
      if (name == "limits.h" || name == "climits" || name == "float.h" || name == "cfloat")
        continue;
      if (name.has_filename() && name.is_relative() && *name.begin() != "..")
        os::write_file(blanks / name, "");
    }
  }
  os::Command command{{os::compiler_name(), "-E", "-P", "-w", "-x", "c++", "-D__CUDACC__",
                       "-D__NVCC__", "-DCUDART_VERSION=13000", "-DCUDA_VERSION=13000", "-o",
                       output.string(), source.string()}};
  for (const fs::path& folder : folders) command.arguments.push_back("-I" + folder.string());
  command.arguments.push_back("-I" + blanks.string());
  for (const std::string& define : defines) command.arguments.push_back("-D" + define);
  const os::Finished finished = os::run(command, std::chrono::minutes(1));
  if (!finished.status.succeeded()) {
    throw InputError(fmt::format("{} can't be preprocessed; -I and -D may help:\n{}",
                                 source.string(), finished.output));
  }
  return os::read_file(output);
}

}  // namespace sil::init
