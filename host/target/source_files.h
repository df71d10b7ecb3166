#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "host/source/preprocess.h"
#include "proto/sil/agent.pb.h"

namespace sil::target {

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

// The request's files and the user's headers that they include, as far as this machine's
// preprocessor can tell before a build. `macros` are what the target adds: "-D__aarch64__". Throws
// std::system_error.
os::Dependencies files_expected_in(const v1::BuildRequest& request,
                                   const std::vector<std::string>& macros = {},
                                   unsigned architecture = 90);

// What a build really read, as a private agent or AgentClient gives it.
os::Dependencies files_read_by(const v1::BuildResponse& built);

}  // namespace sil::target
