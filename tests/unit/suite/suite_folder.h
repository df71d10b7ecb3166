#pragma once

#include <string>
#include <vector>

#include "common/os/files.h"
#include "host/code/kind.h"
#include "host/suite/read.h"
#include "host/support/input_error.h"

namespace sil::testing {

// A folder with k.cu and r.cpp, in which suites are read.
class SuiteFolder {
 public:
  // Ten lines, so that the first line after them is 11.
  static constexpr const char* kDefaults = R"toml([defaults]
source = "k.cu"
kernel = "k"
args = ["int n", "in float x[n]", "out float y[n]"]
grid = "ceil_div(n, 256)"
block = 256
reference = "r.cpp:k"
params = { n = 4 }

[tests.t]
)toml";

  SuiteFolder() {
    add("k.cu");
    add("r.cpp");
  }

  [[nodiscard]] std::filesystem::path path() const { return canonical(folder_.path()); }
  void add(const std::string& name, const std::string& text = "") const {
    os::write_file(path() / name, text);
  }

  [[nodiscard]] std::vector<suite::Test> read(const std::string& text) const {
    return suite::read_suite(text, "sil.toml", path(), code::rules());
  }
  // The test that has `keys` beside the defaults.
  [[nodiscard]] suite::Test test(const std::string& keys) const {
    return read(kDefaults + keys).at(0);
  }

 private:
  os::TemporaryFolder folder_;
};

template <class Work>
std::string error_of(const Work& work) {
  try {
    static_cast<void>(work());
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace sil::testing
