#pragma once

#include <map>
#include <set>

#include "host/runner/selection.h"
#include "host/target/builds.h"
#include "host/target/source_files.h"

namespace sil::runner {

// What a test's compiled helpers are run from.
using HelperOpens = std::map<suite::Purpose, v1::Open>;

// With itself. Any file of its kind beside a script may be one that it calls.
std::set<std::filesystem::path> scripts_beside(const std::filesystem::path& script);

// The builds of a test's helpers, for its cases with the same defines. Those that a recording
// stands in for are left out. The test must outlive it.
class HelperBuilds {
 public:
  // Only those for `purposes`. Throws std::system_error.
  HelperBuilds(const PlannedTest& planned, std::span<const plan::Case> cases,
               target::SourceFiles& files,
               std::span<const suite::Purpose> purposes = suite::kPurposes);

  // Of all of their code that is known without running it.
  [[nodiscard]] const std::string& digest() const { return digest_; }
  // That the builds read.
  [[nodiscard]] std::set<std::filesystem::path> files() const;

  void ask(target::Builds& builds, target::AgentClient& agent);
  void start(target::Builds& builds) const;
  // Throws target::TestStopped.
  [[nodiscard]] HelperOpens await(target::Builds& builds) const;

 private:
  const suite::Test* test_;
  std::map<suite::Purpose, v1::BuildRequest> requests_;
  std::map<suite::Purpose, target::Builds::Ticket> tickets_;
  // Of the plant: why its FMU can't be one.
  std::optional<std::string> mistake_;
  std::string digest_;
};

}  // namespace sil::runner
