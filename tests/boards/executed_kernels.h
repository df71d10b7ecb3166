#pragma once

#include "tests/boards/lab.h"

// A suite whose kernels the stand-in driver really runs, by their PTX.
namespace sil::testing {

// To follow kScaleKernel, and to stand under [tests].
extern const char* const kExecutedKernels;
extern const char* const kExecutedTests;

// The stand-in keeps its files in `folder`.
Variables executor_variables(const std::filesystem::path& folder);

void expect_verdicts_of_executed_kernels(const Ran& ran);

}  // namespace sil::testing
