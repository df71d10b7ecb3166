#pragma once

#include "host/plan/selection.h"
#include "host/session/options.h"

// From options to the tests that they mean, with their cases. All of it throws InputError.
namespace sil::session {

using Tests = std::vector<plan::PlannedTest>;

suite::Additions additions_of(const Options& options);

// A path is a suite, or a folder that is searched for suites. Without any, it is the current one.
Tests tests_at(const std::vector<std::string>& paths, const Options& options);

// Of tests that have been read already.
Tests plan_tests(std::vector<suite::Test> read, const Options& options);

// Those of one shard, which gets its plan. They are balanced by the baseline's times on `board`.
Tests tests_of_shard(const Tests& all, const Options& options, const std::string& board,
                     Shard& shard);

}  // namespace sil::session
