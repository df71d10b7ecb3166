#pragma once

#include "host/cli/run_options.h"
#include "host/plan/selection.h"

// From options to the tests that they mean. All of it throws InputError.
namespace sil::cli {

suite::Additions additions_of(const RunOptions& options);

// Those of all shards.
std::vector<plan::PlannedTest> selected_tests(const RunOptions& options);

// Those of one, which gets its plan.
std::vector<plan::PlannedTest> tests_of_shard(const RunOptions& options,
                                              const std::vector<plan::PlannedTest>& all,
                                              Shard& shard);

}  // namespace sil::cli
