#include "host/code/source_files.h"

#include <fmt/format.h>

#include "common/base/digest.h"
#include "common/base/file_kinds.h"
#include "common/os/files.h"
#include "host/code/compiler_flags.h"

namespace sil::code {
namespace fs = std::filesystem;

const std::string& SourceFiles::digest_of(const fs::path& file) {
  if (!digests_.contains(file)) digests_.emplace(file, sil::digest_of(os::read_file(file)));
  return digests_.at(file);
}

const source::Preprocessed& SourceFiles::preprocessed(const source::Unit& unit) {
  const std::string key = unit.digest();
  if (!preprocessed_.contains(key)) preprocessed_.emplace(key, source::preprocess(unit));
  return preprocessed_.at(key);
}

os::Dependencies files_expected_in(const Build& build, const std::vector<std::string>& macros,
                                   unsigned architecture) {
  os::Dependencies files;
  for (const auto& [file, digest] : build.files) files.add_contents(file);
  for (const fs::path& source : build.sources) {
    if (is_prebuilt(source)) continue;
    source::Unit unit = unit_of(build, source, macros);
    files.add(source::files_included_by(unit));
    if (!is_cuda(source)) continue;
    // nvcc reads it once for the host and once for the device.
    unit.arguments.push_back(fmt::format("-D__CUDA_ARCH__={}0", architecture));
    files.add(source::files_included_by(unit));
  }
  return files;
}

}  // namespace sil::code
