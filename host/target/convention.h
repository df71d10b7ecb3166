#pragma once

#include <set>
#include <vector>

#include "host/suite/test.h"

namespace sil::target {

// How one function takes a test's arguments. The code under test and each of its helpers see them
// in roles of their own, and some have parameters that the suite does not name.
struct Convention {
  struct Parameter : suite::Declared {
    // Its input holds a part for each step.
    bool per_step = false;
    // A value without arguments is the step's number if this is set, and else zero.
    bool counts_steps = false;
  };

  // Then the symbols, then the result. The `rank` of a size is how many ints it has. A check's
  // result comes after the test's last argument.
  std::vector<Parameter> parameters;
  bool is_column_major = false;

  // How many the function takes.
  [[nodiscard]] std::size_t count() const;
};

// What the source shows of how it is called.
struct Written {
  // The function's parameter list, if that is known. It shows the pairs `x_data[], x_size[2]` of
  // generated code, of which `args` may name just the array.
  std::vector<std::string> parameters;
  // Of a MEX function: the positions of the inputs that it refuses unless they are gpuArrays.
  std::set<std::size_t> gpu_inputs;
};

Convention convention_of_code(const suite::Test& test, const Written& written = {});

// Everything is in host memory, and a symbol is one more parameter.
Convention convention_of(const suite::Test& test, suite::Purpose purpose);

// A check is given what the code under test returned, if it has a parameter for that.
void add_returned_value(const suite::Test& test, Convention& of_check);

}  // namespace sil::target
