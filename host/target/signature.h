#pragma once

#include <optional>
#include <string>

#include "host/code/convention.h"
#include "proto/sil/run.pb.h"

namespace sil::target {

enum class Fit {
  exact,
  // As for a reference, whose arguments are converted: a wider type of the same sort will do.
  widening,
  // As for the other helpers, which also need not write what they may.
  loose,
};

// By which signatures name the struct.
unsigned id_of(const suite::Record& record);

// Makes `convention` suit the function where that has a free choice: it may take a struct through a
// pointer, or null pointers that its compiler added. If they still don't fit, returns which
// argument doesn't, and both lists.
std::optional<std::string> adapt(code::Convention& convention, const suite::Test& test,
                                 const std::string& function, const v1::Signature& signature,
                                 Fit fit);

// If `symbols` does not fit the variables that were loaded: why.
std::optional<std::string> misfit_of_symbols(const suite::Test& test, const v1::Loaded& loaded);

// If an array of the case is larger than its variable: which.
std::optional<std::string> overflow_of_symbols(const suite::Test& test, const v1::Case& request,
                                               const v1::Loaded& loaded);

}  // namespace sil::target
