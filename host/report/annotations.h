#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "host/result/result.h"

// Failures and errors as marks on source lines, for code review. Paths start at `repository`.
namespace sil::report {

// Workflow commands, for standard output.
std::string to_github(std::span<const RunResult> runs, const std::filesystem::path& repository);

// A Code Quality report.
std::string to_gitlab(std::span<const RunResult> runs, const std::filesystem::path& repository);

}  // namespace sil::report
