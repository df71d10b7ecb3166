#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/os/our_reports.h"
#include "host/cli/run_options.h"

// Which files a command may write. It replaces only an earlier report of the same kind, so that a
// slip on the command line costs no source, suite or stored result.
namespace sil::cli {

struct Output {
  using Kind = os::ReportKind;
  // "--json".
  std::string option;
  Kind kind;
  std::string path;
};

// Those that were asked for. `json` is what this command's --json writes.
std::vector<Output> outputs_of(const RunOptions& options,
                               Output::Kind json = Output::Kind::results);

// Why it must not be written, if so. `others` are files that the command reads, or writes too.
std::optional<std::string> objection_to(const Output& output,
                                        const std::vector<std::string>& others);

// The file that a path names, at the end of its links. It need not exist. Nothing for a pipe, a
// device or one of our descriptors, such as /dev/stdout.
std::optional<std::filesystem::path> file_behind(const std::filesystem::path& path);

}  // namespace sil::cli
