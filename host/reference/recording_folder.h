#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "common/os/dependencies.h"
#include "host/reference/omission.h"
#include "host/suite/test.h"

namespace sil::reference {

// Which file of a folder is a test's recording, and whether that still stands. docs/references.md
// has the names and the manifest. The test must outlive it.
class RecordingFolder {
 public:
  static constexpr const char* kManifest = "recording.json";

  RecordingFolder(const suite::Test& test, std::filesystem::path folder)
      : test_(test), folder_(std::move(folder)) {}

  // Of a new recording that rests on these files. Throws data::Unusable if one of them has changed
  // since it was used.
  [[nodiscard]] std::string manifest_for(const os::Dependencies& used, std::uint64_t seed,
                                         const AddedCases& added) const;
  // Moves the new recording into place, removes the test's earlier ones, and returns its path.
  [[nodiscard]] std::filesystem::path install(const std::filesystem::path& draft) const;

  struct Found {
    // Empty if none can be used.
    std::filesystem::path file;
    // Why not, as a sentence about the reference.
    std::string problem;
    std::uint64_t seed = 0;
    AddedCases added;
    // All that the answer rests on.
    os::Dependencies dependencies;
  };
  // `included` are the files that the test's compiled helpers would now be built from.
  [[nodiscard]] Found find(const os::Dependencies& included) const;

 private:
  // Those of all tests with this name, in whichever suite.
  [[nodiscard]] std::vector<std::filesystem::path> namesakes() const;
  [[nodiscard]] std::string suite_from_folder() const;
  [[nodiscard]] bool is_of_this_test(const nlohmann::json& manifest) const;
  // Throws data::Unusable.
  void check_files(const nlohmann::json& manifest, const os::Dependencies& included,
                   os::Dependencies& checked) const;

  const suite::Test& test_;
  std::filesystem::path folder_;
};

// A plant's inputs depend on the target, and so does all that a check is given.
bool is_recordable(const suite::Test& test, suite::Purpose purpose);

// Its allowance is derived, rather than stated or nothing.
inline bool is_derived(const suite::Argument& argument) {
  return is_floating(argument.type.scalar) && !argument.tolerance;
}

}  // namespace sil::reference
