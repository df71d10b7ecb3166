#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/os/files.h"
#include "proto/sil/run.pb.h"

namespace sil::testing {

// A source built for the CPU target, whose host functions without arguments can be run.
class EmulatedProgram {
 public:
  // Throws BuildFailure.
  EmulatedProgram(const std::filesystem::path& source, std::vector<std::string> functions,
                  const std::vector<std::string>& flags = {});

  // In a worker of its own, with the poison 0xa5.
  [[nodiscard]] v1::RunResult run(const std::string& function,
                                  v1::Run::Schedule schedule = v1::Run::NATURAL) const;

 private:
  os::TemporaryFolder folder_;
  std::vector<std::string> functions_;
};

}  // namespace sil::testing
