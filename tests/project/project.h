#pragma once

#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "common/os/descriptor.h"
#include "common/os/files.h"
#include "common/os/process.h"

namespace sil::testing {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

// What a run of sil or pil left.
struct Ran {
  int code = -1;
  std::string output;
  Json results;

  // These fail the test if there is no such test or finding.
  [[nodiscard]] Json test(const std::string& name) const;
  [[nodiscard]] Json finding(const std::string& name, const std::string& kind) const;
  [[nodiscard]] std::string message(const std::string& name, const std::string& kind) const;

  // "pass", or the verdict and the kinds of its findings, sorted: "fail mismatch race".
  [[nodiscard]] std::string verdict(const std::string& name) const;
};

// A folder with a user's files, in which the real programs are run with a cache of their own.
class Project : public ::testing::Test {
 protected:
  void write(const std::string& name, const std::string& text) const;
  [[nodiscard]] std::filesystem::path path(const std::string& name = "") const;

  // Runs a program from PATH in the folder, and fails the test unless it succeeds.
  void prepare_with(const Words& arguments) const;

  [[nodiscard]] os::Command command(const std::string& program, const Words& arguments) const;

  // `program VERB ARGUMENTS --json results.json`.
  [[nodiscard]] Ran run(const std::string& program, Words arguments,
                        const std::string& verb = "run") const;
  [[nodiscard]] Ran read_results(int code, const std::string& output = "") const;

  // The processes that were started from this folder and still live, by id, with their names.
  [[nodiscard]] std::map<int, std::string> processes() const;

  // Waits, for at most 30 s.
  static bool eventually(const std::function<bool()>& condition);

  std::map<std::string, std::string> environment_;

 private:
  os::TemporaryFolder folder_;
};

bool machine_has_gpu();
// The usual Python if it has NumPy, else the system's if that has, else nothing.
std::string python_with_numpy();

// Skips the test, unless SIL_TEST_SKIPS_FAIL says that everything but a GPU should be there.
#define SIL_NEEDS(condition, what)                                       \
  if (!(condition)) {                                                    \
    if (std::getenv("SIL_TEST_SKIPS_FAIL") != nullptr) FAIL() << (what); \
    GTEST_SKIP() << "needs " << (what);                                  \
  }

#define SIL_NEEDS_NUMPY() \
  SIL_NEEDS(!(environment_["SIL_PYTHON"] = python_with_numpy()).empty(), "python3-numpy")
#define SIL_NEEDS_OCTAVE() SIL_NEEDS(os::find_program("octave-cli"), "octave")

// Runs once for each target. Without a GPU, that one is skipped.
class OnEachTarget : public Project, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override;
  [[nodiscard]] Ran sil(Words arguments = {}, const std::string& verb = "run") const;
  [[nodiscard]] static bool on_gpu() { return GetParam() == "gpu"; }
};

#define SIL_ON_EACH_TARGET(Fixture)                                      \
  INSTANTIATE_TEST_SUITE_P(On, Fixture, ::testing::Values("cpu", "gpu"), \
                           [](const auto& target) { return target.param; })

// A correct kernel `scale`, its reference and a [defaults] table, in k.cu, r.cpp and sil.toml.
extern const char* const kScaleKernel;
extern const char* const kScaleReference;
extern const char* const kScaleDefaults;

}  // namespace sil::testing
