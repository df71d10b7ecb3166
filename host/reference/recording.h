#pragma once

#include <set>

#include "common/os/files.h"
#include "host/data/zip.h"
#include "host/reference/callee.h"
#include "host/reference/recording_folder.h"

// What a test's reference and `prepare` gave, in one file; docs/references.md has its format.
namespace sil::reference {

// Throws data::Unusable and std::system_error.
class Recorder {
 public:
  Recorder(const suite::Test& test, const std::filesystem::path& folder, std::uint64_t seed);

  void add_prepared(const plan::Case& planned, const Tensors& drawn, const Tensors& prepared);

  // `want` is as the reference gave it. It is probed for all that an allowance may need.
  void add_wanted(const verdict::Question& question, const Tensors& want);

  // The recording is stale once one of the files has changed. It replaces the test's earlier one.
  std::filesystem::path finish(const os::Dependencies& used, const AddedCases& added);

 private:
  void add(const std::string& name, const Tensor& tensor);

  const suite::Test& test_;
  RecordingFolder folder_;
  std::uint64_t seed_;
  os::TemporaryFolder draft_;
  data::ZipWriter archive_;
  std::set<std::string> names_;
};

// Stands in for the function. One that is missing, stale or damaged is its error.
std::unique_ptr<Callee> open_recorded(const suite::Test& test, suite::Purpose purpose,
                                      const RecordingFolder::Found& found, os::SharedArena& arena);

}  // namespace sil::reference
