#include "host/cli/outputs.h"

#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "host/code/kind.h"

namespace sil::cli {
namespace {
namespace fs = std::filesystem;
using Kind = Output::Kind;

std::string start_of(const fs::path& file) {
  std::string text(std::size_t{1} << 20, '\0');
  text.resize(std::ifstream(file).read(text.data(), std::ssize(text)).gcount());
  return text;
}

// The outermost keys in the start of a JSON text, and "shard{" if that one has an object.
std::set<std::string> keys_in(const std::string& start) {
  using Event = nlohmann::json::parse_event_t;
  std::set<std::string> keys;
  std::string latest;
  const auto note = [&](int depth, Event event, const nlohmann::json& parsed) {
    if (depth == 1 && event == Event::key) keys.insert(latest = parsed);
    if (depth == 1 && event == Event::object_start) keys.insert(latest + "{");
    return depth == 0 || event == Event::key;
  };
  const auto cut_short = nlohmann::json::parse(start, note, false);
  return keys;
}

bool is_of_kind(const std::string& start, Kind kind) {
  const auto has = [&](const char* text) { return start.find(text) != std::string::npos; };
  const auto has_keys = [&](const std::set<std::string>& wanted) {
    return std::ranges::includes(keys_in(start), wanted);
  };
  switch (kind) {
    case Kind::results:
    case Kind::merged: return has_keys({"format", "complete", "target{"});
    case Kind::mutants: return has_keys({"format", "complete", "mutants"});
    case Kind::checkup: return has_keys({"format", "ok", "checks"});
    case Kind::junit: return start.starts_with("<?xml") && has("<testsuites name=\"silpil\"");
    case Kind::page: return start.starts_with("<!DOCTYPE html>") && has("<title>silpil</title>");
    case Kind::summary: return start.starts_with("### silpil: ");
    case Kind::trace: return has_keys({"displayTimeUnit", "traceEvents"});
    case Kind::gitlab: return start == "[]\n" || (start.starts_with('[') && has("\"silpil/"));
    case Kind::coverage: return start.starts_with("TN:\nSF:") && !has("\nFN");
  }
  return false;
}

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
  const std::string start = start_of(*file);
  if (fs::is_empty(*file) ? is_named_as_input(*file) : !is_of_kind(start, output.kind))
    return refusal("exists, and is not an earlier report of this kind");
  // As when the shell has made `--json shard-*.json` into `--json shard-1.json shard-2.json`.
  if (output.kind == Kind::merged && keys_in(start).contains("shard{"))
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
