#pragma once

#include <string>
#include <vector>

// Runs suites' tests through `sil` and `pil`. It suits C++17. Everything here throws
// std::runtime_error if they can't be started.
namespace silpil {

struct Target {
  // "auto", "gpu" or "cpu", unless there is a board.
  std::string kind = "auto";
  std::string board_name;

  static Target gpu() { return {"gpu", ""}; }
  static Target cpu() { return {"cpu", ""}; }
  static Target board(std::string name) { return {"", std::move(name)}; }
  // SIL_TARGET is "auto", "gpu", "cpu" or "board:NAME". Without it, "auto".
  static Target from_environment();
};

struct Options {
  Target target = Target::from_environment();
  // For every test: folders of headers, and "NAME" or "NAME=VALUE".
  std::vector<std::string> include;
  std::vector<std::string> defines;
  // More for `run`, such as "--strict".
  std::vector<std::string> arguments;
};

struct Finding {
  // "out-of-bounds".
  std::string kind;
  std::string message;
  // Empty and 0 if no line is known.
  std::string file;
  int line = 0;
};

// Whether results can have a finding with this name.
bool is_kind_of_finding(const std::string& name);

struct Outcome {
  // A mistake, and a target that was lost, are errors.
  enum class Verdict { pass, fail, error, skip };

  Verdict verdict = Verdict::error;
  std::vector<Finding> findings;
  // For people.
  std::string report;
};

struct SuiteTest {
  std::string suite;
  int line = 0;
  std::string name;
};

// `path` is a suite, or a folder of them. Also throws for a mistake in one.
std::vector<SuiteTest> list_tests(const std::string& path, const Options& options = {});

Outcome run_test(const SuiteTest& test, const Options& options = {});

// The folder of `sil` and `pil`. Without it they are searched in PATH. Not thread-safe.
void set_programs(const std::string& folder);

#ifdef SILPIL_PROGRAMS
inline const bool kHasPrograms = (set_programs(SILPIL_PROGRAMS), true);
#endif

}  // namespace silpil
