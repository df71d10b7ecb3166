#pragma once

#include <map>
#include <set>

#include "host/code/source_files.h"
#include "host/plan/selection.h"
#include "host/reference/recording_folder.h"
#include "host/reference/script.h"
#include "host/reference/tracker.h"
#include "host/target/builds.h"

namespace sil::reference {

// What a test's helpers are run from.
struct HelperOpens {
  std::map<suite::Purpose, target::Open> compiled;
  std::map<suite::Purpose, std::shared_ptr<Interpreter>> scripts;
  // Of a compiled reference, which may be built again with other types.
  std::optional<code::Build> reference_build;
  // It stands in for those that can be recorded.
  std::optional<RecordingFolder::Found> recording;
  // Hears of scripts that take long.
  Script::Tell tell;
};

// The builds of a test's helpers, for its cases with the same defines. Those that a recording
// stands in for are left out. The test must outlive it.
class HelperBuilds {
 public:
  // Only those for `purposes`. Throws std::system_error.
  HelperBuilds(const plan::PlannedTest& planned, std::span<const plan::Case> cases,
               code::SourceFiles& files,
               std::span<const suite::Purpose> purposes = suite::kPurposes);

  // Of the files that the suite names for them, and of how they are built.
  [[nodiscard]] const std::string& digest() const { return digest_; }
  // What those in C or C++ are built from, as far as is known before. Throws std::system_error.
  [[nodiscard]] os::Dependencies files_expected(bool only_recordable) const;

  void ask(target::Builds& builds, target::AgentClient& agent);
  void start(target::Builds& builds) const;
  // `tracker` gets to know all that they use. Throws target::TestStopped.
  [[nodiscard]] HelperOpens await(target::Builds& builds, Tracker& tracker) const;

 private:
  [[nodiscard]] bool is_recorded(suite::Purpose purpose) const {
    return recordings_ && is_recordable(*test_, purpose);
  }

  const suite::Test* test_;
  std::optional<std::filesystem::path> recordings_;
  std::vector<suite::Purpose> purposes_;
  std::map<suite::Purpose, code::Build> wanted_;
  std::map<suite::Purpose, target::Builds::Ticket> tickets_;
  // Of the plant: why its FMU can't be one.
  std::optional<std::string> mistake_;
  std::string digest_;
};

}  // namespace sil::reference
