#pragma once

#include "silpil/suite.h"

namespace silpil::detail {

// `arguments` must select one test. The report is what the terminal would show.
Outcome run(const std::vector<std::string>& arguments, const Options& options);

}  // namespace silpil::detail
