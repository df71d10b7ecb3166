#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "host/code/build.h"
#include "host/source/preprocess.h"

namespace sil::code {

// The user's sources, each read and preprocessed once for all the tests that share it. Throws
// std::system_error.
class SourceFiles {
 public:
  const std::string& digest_of(const std::filesystem::path& file);
  const source::Preprocessed& preprocessed(const source::Unit& unit);

 private:
  std::map<std::filesystem::path, std::string> digests_;
  std::map<std::string, source::Preprocessed> preprocessed_;
};

// The build's files and the user's headers that they include, as far as this machine's
// preprocessor can tell beforehand. `macros` are what the target adds: "-D__aarch64__". Throws
// std::system_error.
os::Dependencies files_expected_in(const Build& build, const std::vector<std::string>& macros = {},
                                   unsigned architecture = 90);

}  // namespace sil::code
