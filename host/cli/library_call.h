#pragma once

#include "host/session/call.h"
#include "host/session/outcome.h"

// This side of `run --call FOLDER`, by which the GoogleTest library reaches a session.
namespace sil::cli {

// Throws InputError.
session::Call read_call(const std::filesystem::path& folder);

// Leaves the outputs for the library, if there are any.
void answer_call(const std::filesystem::path& folder,
                 std::map<std::string, session::Outputs> of_tests);

}  // namespace sil::cli
