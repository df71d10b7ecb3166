#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/code/build.h"
#include "host/code/convention.h"
#include "host/code/source_files.h"
#include "host/result/coverage.h"
#include "host/suite/code_rules.h"

namespace sil::code {

// A test's code for one set of defines.
struct CodeToBuild {
  Build build;
  Convention convention;
  // Why it can't be built for any target. The build then has only `files`, which may mend it.
  std::optional<Finding> refusal;
};

// Lines of a file, counted from 0. `end` may lie beyond the file's last line.
struct LineRange {
  std::size_t first = 0;
  std::size_t end = 0;
};

// One kind of code under test, such as CUDA source, a MEX function or a MATLAB function.
//
// The kinds differ in which files and arguments a suite may give them, in what is built, in how the
// function is called, and in what a report can say about it. Drawing inputs, running, judging and
// timing are the same for all. This class holds the differences, so that no other code has to know
// which kinds there are.
//
// Get a test's kind with kind_of(), and ask it for what you need. If it has no such question, add
// one here, with the answer that suits most kinds. To add a kind, derive from this class, or from
// Source if a C++ compiler builds it, and list it in kinds.cpp.
//
// Caveats:
// - A kind has no state. One object serves all tests and threads, and a test may be copied and
//   given other paths, as it is for each mutant.
// - Several kinds may claim a test, as for a MEX function in a prebuilt library. Each of them
//   checks the suite, but only the first in kinds.cpp answers the other questions.
// - Whatever is not in the Build is not in the keys of the build cache, --resume and --watch. A
//   file that is read for it and left out of Build::files can therefore cause a stale pass.
// - Whether a test has a `kernel` or an `entry` is another matter: see suite::Test::kind.
class Kind {
 public:
  virtual ~Kind() = default;

  // What `source` may name because of this kind: ".m".
  [[nodiscard]] virtual std::vector<std::string> extensions() const { return {}; }

  // By default, whether a source has one of extensions(). It is asked often, so it reads no file.
  // It is first asked when only the test's sources are known, and its function if it names one.
  [[nodiscard]] virtual bool claims(const suite::Test& test) const;

  // These three are called as suite::CodeRules says, and throw suite::MistakeAt. Any key but
  // `source` may be implied, `entry` and `args` too.
  [[nodiscard]] virtual std::vector<suite::Node> implied_keys(const suite::Test& /*test*/) const {
    return {};
  }
  virtual void read_keys(const suite::Keys& /*keys*/, suite::Test& /*test*/) const {}
  virtual void check_arguments(const suite::Test& /*test*/) const {}

  // `defines` are a case's. Throws std::system_error.
  [[nodiscard]] virtual CodeToBuild to_build(const suite::Test& test,
                                             const std::vector<std::string>& defines,
                                             SourceFiles& files) const = 0;

  // Where `file`, a source that holds `text`, defines the function under test, if it does.
  [[nodiscard]] virtual std::optional<LineRange> definition_in(const suite::Test& test,
                                                               const std::filesystem::path& file,
                                                               const std::string& text) const = 0;

  // Puts a failed build's message into the user's terms, where the compiler's are those of our
  // glue.
  virtual void explain_build_error(const suite::Test& /*test*/,
                                   const std::vector<std::string>& /*defines*/,
                                   Finding& /*finding*/) const {}

  // Gives a finding the lines of the user's code that only this kind can read from its message.
  virtual void add_lines(const suite::Test& /*test*/, Finding& /*finding*/) const {}

  // Removes the files whose counts would mislead the user.
  virtual void trim(Coverage& /*coverage*/) const {}

  // Why `sil mutate` must leave the test out, as a clause. Nothing if it need not.
  [[nodiscard]] virtual std::optional<std::string> why_no_mutants() const { return std::nullopt; }
};

const Kind& kind_of(const suite::Test& test);

// What all kinds ask of a suite, for suite::load() and suite::read_suite().
const suite::CodeRules& rules();

}  // namespace sil::code
