#include "host/target/source_files.h"

#include <fmt/format.h>

#include "common/base/digest.h"
#include "common/base/file_kinds.h"
#include "common/os/files.h"
#include "host/target/compiler_flags.h"

namespace sil::target {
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

os::Dependencies files_expected_in(const v1::BuildRequest& request,
                                   const std::vector<std::string>& macros, unsigned architecture) {
  os::Dependencies files;
  for (const v1::SourceFile& file : request.files()) files.add_contents(file.path());
  for (const fs::path source : request.sources()) {
    if (is_prebuilt(source)) continue;
    source::Unit unit = unit_of(request, source, macros);
    files.add(source::files_included_by(unit));
    if (source.extension() != ".cu") continue;
    // nvcc reads it once for the host and once for the device.
    unit.arguments.push_back(fmt::format("-D__CUDA_ARCH__={}0", architecture));
    files.add(source::files_included_by(unit));
  }
  return files;
}

os::Dependencies files_read_by(const v1::BuildResponse& built) {
  os::Dependencies files;
  for (const v1::Dependency& each : built.dependencies()) files.add(each.path(), each.state());
  return files;
}

}  // namespace sil::target
