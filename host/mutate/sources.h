#pragma once

#include <filesystem>

#include "host/mutate/mutants.h"
#include "host/plan/selection.h"
#include "host/target/agent_client.h"

namespace sil::mutate {

// A mutant in its file.
struct Site {
  std::filesystem::path file;
  Mutant mutant;
  // The indices of the tests that use the file. Those that reach the mutant come first.
  std::vector<std::size_t> tests;
};

// The code that some tests build, read once. Throws std::system_error and target::TargetLost.
class Sources {
 public:
  // It is built on `agent`, to learn which headers it has.
  Sources(const std::vector<plan::PlannedTest>& tests, target::AgentClient& agent);

  // By file and position.
  [[nodiscard]] std::vector<Site> sites() const;

  [[nodiscard]] const std::string& text_of(const std::filesystem::path& file) const {
    return texts_.at(file);
  }

  // The site's tests, with their code copied to `folder` and mutated there. Their references and
  // include folders stay the originals, because the copies name each other directly.
  [[nodiscard]] std::vector<plan::PlannedTest> copy(const Site& site,
                                                    const std::filesystem::path& folder) const;

 private:
  struct Build {
    // In their real folders.
    std::vector<std::filesystem::path> files;
    std::vector<std::filesystem::path> include_folders;
    bool operator==(const Build&) const = default;
  };

  const std::vector<plan::PlannedTest>& tests_;
  std::vector<Build> builds_;
  // For each test, an index into builds_.
  std::vector<std::size_t> build_of_;
  std::map<std::filesystem::path, std::string> texts_;
};

}  // namespace sil::mutate
