#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "common/os/dependencies.h"
#include "proto/sil/agent.pb.h"

namespace sil::target {

// The files that an agent on another machine needs for one build, laid out as they are here.
//
// This machine's preprocessor gives a first list. The board's compiler may take other branches, so
// each build tells where it looked, and is repeated if one of those files is here and was not sent.
// Throws std::system_error.
class CopiedFiles {
 public:
  CopiedFiles(v1::BuildRequest request, const v1::Description& board);

  // With all the files so far, by their real paths, and the links that lead to them.
  [[nodiscard]] v1::BuildRequest request() const;

  // Returns whether there were any. They are remembered, so that the next run need not miss them.
  bool add_those_missed_by(const v1::BuildResponse& built);

  // With the states that its files have here, as a private agent's answer has.
  [[nodiscard]] v1::BuildResponse accounted(v1::BuildResponse built) const;

 private:
  bool add_if_header(const std::filesystem::path& path);
  // A board must not be able to ask for just any file of this machine.
  [[nodiscard]] bool may_be_included(const std::filesystem::path& path) const;

  v1::BuildRequest request_;
  std::vector<std::filesystem::path> system_folders_;
  os::Dependencies files_;
  std::string memo_key_;
  // Each ends with a NUL.
  std::string missed_;
};

}  // namespace sil::target
