#pragma once

#include "silpil/suite.h"

namespace silpil::detail {

struct Ran {
  Outcome outcome;
  // The folder with the case's arrays, if they were saved.
  std::string saved;
};

// `arguments` must select one test. The report is what the terminal would show.
Ran run(const std::vector<std::string>& arguments, const Options& options);

}  // namespace silpil::detail
