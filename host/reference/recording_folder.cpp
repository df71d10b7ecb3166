#include "host/reference/recording_folder.h"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "common/base/digest.h"
#include "common/base/file_kinds.h"
#include "common/os/files.h"
#include "common/os/folder_names.h"
#include "common/os/installed_files.h"
#include "common/os/system.h"
#include "host/data/array.h"
#include "host/data/zip.h"
#include "host/reference/recorded_times.h"
#include "host/reference/script_rivals.h"

namespace sil::reference {
namespace {
namespace fs = std::filesystem;
using Json = nlohmann::json;
using data::Unusable;
using os::Dependencies;
using suite::Purpose;

constexpr int kFormat = 1;

std::string stem_of(const suite::Test& test) {
  std::string name = test.name.substr(0, 64);
  for (char& c : name) c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? c : '_';
  return name + "-";
}

// Git may change the ends of a text's lines. A recording's name, and a manifest without
// "keeps_lone_returns", leave out every carriage return.
std::string digest_of_file(const fs::path& file, bool keeps_lone_returns = true) {
  std::string bytes = os::read_file(file);
  if (bytes.find('\0') != std::string::npos) return digest_of(bytes);
  if (keeps_lone_returns) {
    boost::replace_all(bytes, "\r\n", "\n");
  } else {
    std::erase(bytes, '\r');
  }
  return digest_of(bytes);
}

// By what the test is, not by where, so that suites and recordings may move.
std::string identity_of(const suite::Test& test) {
  Hasher digest;
  digest.add_field(test.name)
      .add_field(test.data_definition)
      .add_field(test.is_column_major ? "columns" : "rows");
  for (const suite::Argument& argument : test.arguments)
    digest.add_field(is_derived(argument) ? "derived" : "");
  for (const auto& [purpose, function] : test.helpers) {
    if (is_recordable(test, purpose)) digest.add_field(digest_of_file(function.file, false));
  }
  return stem_of(test) + digest.finish().substr(0, 12);
}

Json manifest_in(const fs::path& recording) {
  return Json::parse(data::ZipReader(recording).read(RecordingFolder::kManifest));
}

// A recording is used on other machines. These lack the settings and caches in this one's hidden
// folders, and have other libraries far from the project.
bool is_of_this_machine(const fs::path& file, const fs::path& suite_folder) {
  const fs::path relative = file.lexically_normal().lexically_relative(suite_folder);
  if (*relative.begin() != "..") return false;
  const auto is_hidden = [](const fs::path& part) {
    return part != ".." && part.string().starts_with('.');
  };
  const bool is_far = *file.relative_path().begin() != *suite_folder.relative_path().begin();
  const char* home = std::getenv("HOME");
  const fs::path in_home = file.lexically_relative(home != nullptr ? home : "/");
  return (is_far && is_shared_library(file)) || (!in_home.empty() && is_hidden(*in_home.begin()) &&
                                                 std::ranges::any_of(relative, is_hidden));
}

// What was never opened counts only in the repository, or without one in the suite's folder.
// Interpreters ask about much else, which differs between machines.
bool is_of_the_project(const fs::path& path, const fs::path& suite_folder) {
  fs::path top = suite_folder;
  std::error_code unknown;
  while (top.has_relative_path() && !fs::exists(top / ".git", unknown)) top = top.parent_path();
  return os::is_within(path.lexically_normal(), top.has_relative_path() ? top : suite_folder);
}

// Git does not keep a virtual environment, or what tools hide.
bool is_kept_by_tools(const fs::path& path, const fs::path& suite_folder) {
  std::error_code unknown;
  for (fs::path folder = path.lexically_normal(); !os::is_within(suite_folder, folder);
       folder = folder.parent_path()) {
    const bool is_hidden_folder =
        folder.filename().string().starts_with('.') && fs::is_directory(folder, unknown);
    if (is_hidden_folder || fs::exists(folder / "pyvenv.cfg", unknown)) return true;
  }
  return false;
}

// Octave lists each folder on its path, whether or not the reference takes anything from it.
bool was_read_from(const fs::path& folder, const Dependencies& used) {
  return std::ranges::any_of(used.files(), [&](const fs::path& file) {
    return !os::is_script(file) && os::is_within(file, folder);
  });
}

}  // namespace

bool is_recordable(const suite::Test& test, Purpose purpose) {
  return test.has(purpose) && (purpose == Purpose::prepare ||
                               (purpose == Purpose::reference && !test.has(Purpose::plant)));
}

std::vector<fs::path> RecordingFolder::namesakes() const {
  std::vector<fs::path> files = os::entries_of(folder_);
  std::erase_if(files, [&](const fs::path& file) {
    return !file.filename().string().starts_with(stem_of(test_)) || file.extension() != ".zip";
  });
  return files;
}

std::string RecordingFolder::suite_from_folder() const {
  return (test_.folder / fs::path(test_.suite).filename())
      .lexically_relative(fs::canonical(folder_));
}

bool RecordingFolder::is_of_this_test(const Json& manifest) const {
  return manifest.at("suite") == suite_from_folder() && manifest.at("test") == test_.name;
}

std::string RecordingFolder::manifest_for(const Dependencies& used, std::uint64_t seed,
                                          const AddedCases& added) const {
  Json manifest = {{"format", kFormat},       {"suite", suite_from_folder()},
                   {"test", test_.name},      {"seed", seed},
                   {"files", Json::object()}, {"absent", Json::array()},
                   {"lists", Json::object()}, {"keeps_lone_returns", true}};
  for (const auto& [id, omission] : added)
    manifest["added"][id] = omission ? Json(*omission) : Json();
  const ScriptRivals rivals(used.files());
  for (const auto& [path, state] : used.states()) {
    const std::string name = fs::path(path).lexically_relative(test_.folder);
    if (is_of_this_machine(path, test_.folder)) continue;
    if (state.starts_with(Dependencies::kRewritten)) manifest["rewritten"].push_back(name);
    if (state.starts_with(Dependencies::kNames)) {
      const fs::path pattern = path;
      if (os::is_script(pattern)) {
        manifest["scripts"][name] = rivals.matching(pattern);
      } else if (pattern.has_extension()
                     ? pattern.stem() != "**"
                     : was_read_from(pattern.parent_path(), used) &&
                           !os::is_within(fs::canonical(folder_), pattern.parent_path())) {
        manifest["lists"][name] = state;
      }
    } else if (state.starts_with(Dependencies::kLink)) {
      // One with an absolute path leads elsewhere on each machine.
      if (state[Dependencies::kLink.size()] != '/') manifest["links"][name] = state;
    } else if (state.starts_with(Dependencies::kTime)) {
      const fs::path timed = fs::path(path).parent_path();
      const std::optional<std::int64_t> time = modified_at(timed);
      if (time && is_of_the_project(timed, test_.folder) && !is_kept_by_tools(timed, test_.folder))
        manifest["times"][timed.lexically_relative(test_.folder).string()] = *time;
    } else if (state.starts_with(Dependencies::kSeen)) {
      if (!is_of_the_project(path, test_.folder) || is_kept_by_tools(path, test_.folder)) continue;
      // Times differ between machines, so a file counts by its contents.
      if (fs::is_regular_file(path)) manifest["files"][name] = digest_of_file(path);
      if (fs::is_directory(path) && fs::path(path) != test_.folder)
        manifest["folders"].push_back(name);
    } else if (state != Dependencies::kAbsent) {
      if (fs::exists(path)) manifest["files"][name] = digest_of_file(path);
      Dependencies one;
      one.add(path, state);
      if (!one.is_current())
        throw Unusable(fmt::format("was not kept, since {} changed meanwhile", name));
    } else if (!fs::exists(path) &&
               (os::is_within(path, test_.folder) || os::is_script(path) ||
                (is_of_the_project(path, test_.folder) && !is_kept_by_tools(path, test_.folder)))) {
      manifest["absent"].push_back(name);
    }
  }
  return manifest.dump(1, ' ', false, Json::error_handler_t::replace);
}

fs::path RecordingFolder::install(const fs::path& draft) const {
  // Two suites may have the same test and the same reference, and still import other files.
  fs::path made = folder_ / fmt::format("{}-{}.zip", identity_of(test_),
                                        digest_of(suite_from_folder()).substr(0, 8));
  fs::rename(draft, made);
  for (const fs::path& other : namesakes()) {
    try {
      if (other != made && is_of_this_test(manifest_in(other))) fs::remove(other);
    } catch (const std::exception&) {
      continue;  // It is not known to be ours.
    }
  }
  return made;
}

void RecordingFolder::check_files(const Json& manifest, const Dependencies& included,
                                  Dependencies& checked) const {
  if (manifest.at("format").get<int>() > kFormat)
    throw Unusable("was made by a later release; update this one");
  const auto stale = [](const std::string& name, const char* how) {
    return Unusable(fmt::format("is stale, since {} {}", name, how));
  };
  const auto digest_as_recorded = [keeps = manifest.value("keeps_lone_returns", false)](
                                      const fs::path& file) { return digest_of_file(file, keeps); };
  std::set<std::pair<fs::path, std::string>> recorded;
  std::vector<fs::path> used;
  const auto rewritten = manifest.value("rewritten", std::set<std::string>());
  for (const auto& entry : manifest.at("files").items()) {
    const fs::path file = test_.folder / entry.key();
    checked.add_contents(file);
    const bool is_rewritten = rewritten.contains(entry.key());
    if (is_rewritten && !fs::exists(file)) continue;
    if (!fs::is_regular_file(file))
      throw stale(entry.key(),
                  "is gone; if it is a cache that is not committed, delete it before you record");
    if (digest_as_recorded(file) != entry.value().get<std::string>()) {
      throw stale(
          entry.key(),
          is_rewritten
              ? "has changed; the reference changes it too, and should not read what it writes"
              : "has changed");
    }
    used.push_back(file);
    recorded.emplace(file.filename(), entry.value());
  }
  for (const Json& name : manifest.value("absent", Json::array())) {
    const fs::path file = test_.folder / name.get<std::string>();
    checked.add_contents(file);
    if (fs::exists(file)) throw stale(name, "has appeared, and would be used");
  }
  for (const Json& name : manifest.value("folders", Json::array())) {
    const fs::path folder = test_.folder / name.get<std::string>();
    checked.add_seen(folder);
    if (!fs::is_directory(folder)) throw stale(name, "is gone");
  }
  const auto times = manifest.value("times", RecordedTimes());
  for (const auto& [name, time] : times) checked.add_time(test_.folder / name);
  if (const auto name = first_reordered(times, test_.folder))
    throw stale(*name, "has become newer or older than another, which the reference may choose by");
  const Json lists = manifest.value("lists", Json::object());
  for (const auto& entry : lists.items()) {
    const fs::path pattern = test_.folder / entry.key();
    checked.add_names(pattern.parent_path(), pattern.filename().string().substr(1));
    if (checked.states().at(pattern) != entry.value().get<std::string>())
      throw stale(entry.key(), "matches other files");
  }
  const Json scripts = manifest.value("scripts", Json::object());
  const ScriptRivals rivals(used);
  for (const auto& entry : scripts.items()) {
    const fs::path pattern = test_.folder / entry.key();
    checked.add_names(pattern.parent_path(), pattern.extension());
    const auto known = entry.value().get<std::set<std::string>>();
    for (const std::string& rival : rivals.matching(pattern)) {
      if (!known.contains(rival))
        throw stale(fs::path(entry.key()).parent_path() / rival, "has appeared, and may be used");
    }
  }
  const Json links = manifest.value("links", Json::object());
  for (const auto& entry : links.items()) {
    Dependencies link;
    link.add(test_.folder / entry.key(), entry.value().get<std::string>());
    checked.add(link);
    if (!link.is_current()) throw stale(fs::path(entry.key()).parent_path(), "leads elsewhere");
  }
  for (const fs::path& file : included.files()) {
    if (!recorded.contains({file.filename(), digest_as_recorded(file)}) &&
        !is_of_this_machine(file, test_.folder))
      throw stale(file.lexically_relative(test_.folder), "is now included");
  }
}

RecordingFolder::Found RecordingFolder::find(const Dependencies& included) const {
  Found found{.dependencies = included};
  found.dependencies.add_names(fs::absolute(folder_), ".zip");
  const std::vector<fs::path> all = namesakes();
  const std::string identity = identity_of(test_);
  // Its own comes first. Another is taken only without one, as after a suite has moved.
  std::vector<fs::path> candidates;
  for (const fs::path& file : all) {
    if (!file.filename().string().starts_with(identity)) continue;
    found.dependencies.add_stamp(fs::absolute(file));
    try {
      if (is_of_this_test(manifest_in(file))) {
        candidates = {file};
        break;
      }
    } catch (const std::exception&) {
      // What is wrong with it is told below.
    }
    candidates.push_back(file);
  }
  for (const fs::path& file : candidates) {
    try {
      const Json manifest = manifest_in(file);
      check_files(manifest, included, found.dependencies);
      found.seed = manifest.at("seed").get<std::uint64_t>();
      const Json added = manifest.value("added", Json::object());
      for (const auto& entry : added.items()) {
        auto& omission = found.added[entry.key()];
        if (!entry.value().is_null()) omission = entry.value().get<Omission>();
      }
      found.file = file;
      return found;
    } catch (const Unusable& unusable) {
      found.problem = fmt::format("its recording {} {}", file.string(), unusable.what());
    } catch (const Json::exception&) {
      found.problem = fmt::format("its recording {} is damaged in {}", file.string(), kManifest);
    }
  }
  if (!candidates.empty()) return found;
  found.problem = all.empty() ? fmt::format("{} has no recording of it", folder_.string())
                              : fmt::format(
                                    "its recording in {} is stale, since its file, the test or its "
                                    "data has changed",
                                    folder_.string());
  return found;
}

}  // namespace sil::reference
