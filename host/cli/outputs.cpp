#include "host/cli/outputs.h"

#include <fmt/core.h>

#include <set>

#include "host/code/kind.h"

namespace sil::cli {
namespace {
namespace fs = std::filesystem;
using Kind = Output::Kind;

// Such a file may be empty and still be needed.
bool is_named_as_input(const fs::path& file) {
  static const std::set<fs::path> kExtensions = {".csv", ".cuh", ".h",  ".hpp",
                                                 ".inc", ".inl", ".py", ".toml"};
  return kExtensions.contains(file.extension()) ||
         suite::has_extension_among(file, code::rules().extensions());
}

bool is_same(const fs::path& file, const std::string& other) {
  std::error_code missing;
  return !other.empty() && (fs::equivalent(file, other, missing) ||
                            fs::weakly_canonical(fs::absolute(file), missing) ==
                                fs::weakly_canonical(fs::absolute(other), missing));
}

}  // namespace

std::vector<Output> outputs_of(const RunOptions& options, Kind json) {
  std::vector<Output> all = {{"--json", json, options.json},
                             {"--junit", Kind::junit, options.junit},
                             {"--html", Kind::page, options.html},
                             {"--markdown", Kind::summary, options.markdown},
                             {"--trace", Kind::trace, options.trace},
                             {"--gitlab", Kind::gitlab, options.gitlab},
                             {"--coverage", Kind::coverage, options.coverage}};
  std::erase_if(all, [](const Output& output) { return output.path.empty(); });
  return all;
}

std::optional<std::string> objection_to(const Output& output,
                                        const std::vector<std::string>& others) {
  const std::optional<fs::path> file = file_behind(output.path);
  if (!file) return std::nullopt;
  const auto refusal = [&](const char* reason) {
    return fmt::format("{}: {} {}; write the report to another file", output.option, output.path,
                       reason);
  };
  if (std::ranges::any_of(others, [&](const std::string& other) { return is_same(*file, other); }))
    return refusal("is also an input or another output of this command");
  std::error_code missing;
  if (!fs::exists(*file, missing)) return std::nullopt;
  if (fs::is_directory(*file)) return refusal("is a folder");
  if (fs::is_empty(*file) ? is_named_as_input(*file) : !os::is_report(*file, output.kind))
    return refusal("exists, and is not an earlier report of this kind");
  // As when the shell has made `--json shard-*.json` into `--json shard-1.json shard-2.json`.
  if (output.kind == Kind::merged && os::is_report_of_a_shard(*file))
    return refusal("holds the results of a shard");
  return std::nullopt;
}

std::optional<fs::path> file_behind(const fs::path& path) {
  constexpr int kMostLinks = 40;
  fs::path file = fs::absolute(path);
  std::error_code missing;
  for (int links = 0; links < kMostLinks && fs::is_symlink(file, missing); ++links) {
    const fs::path folder = fs::canonical(file.parent_path());
    if (folder.string().starts_with("/proc/")) return std::nullopt;
    file = folder / fs::read_symlink(file);
  }
  if (fs::is_other(fs::status(file, missing))) return std::nullopt;
  return file == fs::absolute(path) ? path : file;
}

}  // namespace sil::cli
