#pragma once

#include <string>

#include "proto/sil/run.pb.h"

// What a detector could not look at. None may give up without saying so here.
namespace sil::emulator {

// `sentence` becomes a note of the test. Repeats are dropped.
void admit_omission(std::string sentence);

// Moves those that were admitted since the last call into `result`.
void report_omissions(v1::RunResult& result);

}  // namespace sil::emulator
