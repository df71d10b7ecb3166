#pragma once

#include <optional>
#include <string>

#include "host/suite/test.h"
#include "proto/sil/run.pb.h"

namespace sil::target {

enum class Fit {
  exact,
  // As for a reference, whose arguments are converted: a wider type of the same sort will do.
  widening,
};

// If the test's arguments don't fit the function: which one, and both lists.
std::optional<std::string> misfit(const suite::Test& test, const std::string& function,
                                  const v1::Signature& signature, Fit fit);

}  // namespace sil::target
