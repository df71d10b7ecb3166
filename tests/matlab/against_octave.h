#pragma once

#include "tests/project/project.h"

namespace sil::testing {

// A MATLAB function whose generated code must give what Octave does.
struct Compared {
  struct Input {
    // "in float x[n][m]", "double gain".
    std::string declaration;
    // Of an array, "uniform(lo, hi)" or a list of numbers. Of a scalar, its value.
    std::string source;
  };

  std::string name;
  std::vector<Input> inputs;
  Words outputs;
  std::string body;
  // Each gives the inputs' sizes: "n = 3, m = 1".
  Words cases = {""};
  std::string local_functions;
  // Else there is the derived allowance.
  bool is_exact = false;
};

// One output for each expression. They are separated by line breaks or " ## ".
Compared expressions(const std::string& name, std::vector<Compared::Input> inputs, Words cases,
                     const std::string& list);

// Octave gives the class and size of each output, and then is the reference.
//
// For a GPU machine that has no Octave, SIL_TEST_EXPORT names a folder that gets each suite with
// its recordings, and nothing is run.
class AgainstOctave : public OnEachTarget {
 protected:
  void SetUp() override;
  void expect_agreement(const std::vector<Compared>& functions);

 private:
  [[nodiscard]] std::vector<std::vector<Words>> forms_of(
      const std::vector<Compared>& functions) const;
};

}  // namespace sil::testing
