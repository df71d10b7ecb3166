#include "common/os/observation.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "common/os/folder_names.h"
#include "common/os/our_reports.h"

namespace sil::os {
namespace {
namespace fs = std::filesystem;
using Kind = FileEvent::Kind;

std::optional<FileVersion> version_of(const std::string& file) {
  struct stat status {};
  if (::stat(file.c_str(), &status) != 0) return std::nullopt;
  return FileVersion::of(status);
}

// gcc resolves the headers of -isystem folders before it opens them, and Octave its path.
void add_links_in(const fs::path& path, Dependencies& dependencies) {
  fs::path start;
  for (const fs::path& part : path) {
    std::error_code no_link;
    const fs::path target = fs::read_symlink(start /= part, no_link);
    if (!no_link) dependencies.add(start / ".", std::string(Dependencies::kLink) + target.string());
  }
}

// By the clock that files are stamped with.
std::int64_t nanoseconds_now() {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

}  // namespace

FileLog::Entry as_read_now(const fs::path& file) {
  const std::optional<FileVersion> version = version_of(file);
  return {version ? Kind::read : Kind::missing, file, version.value_or(FileVersion())};
}

Observation::Observation(std::vector<fs::path> homes, Programs programs)
    : homes_(std::move(homes)),
      installed_files_(homes_),
      programs_(programs),
      started_nanoseconds_(nanoseconds_now()) {}

void Observation::add(std::span<const FileLog::Entry> entries) {
  for (const FileLog::Entry& entry : entries) {
    if (entry.kind == Kind::written || entry.kind == Kind::amended || entry.kind == Kind::updated)
      written_.insert(entry.path);
  }
  // A change to a file that they have not touched since is someone else's.
  std::set<std::string> touched;
  for (const FileLog::Entry& entry : entries) {
    add_one(entry);
    if (written_.contains(entry.path)) touched.insert(entry.path);
  }
  for (const std::string& file : touched) {
    // Its folder was only checked to be fit for writing.
    const std::string folder = fs::path(file).parent_path();
    if (const auto state = users_.states().find(folder);
        state != users_.states().end() && state->second == Dependencies::kSeen)
      users_.remove(folder);
    if (own_.contains(file)) continue;
    const auto opened = opened_.find(file);
    const std::optional<FileVersion> version = version_of(file);
    if (opened == opened_.end()) {
      users_.remove(file);
    } else if (is_a_cache(file) || !version) {
      if (version != opened->second) disown(file);
    } else if (version != opened->second) {
      users_.add_rewritten(file);
    }
  }
  add_times();
  for (const auto& [folder, asked] : listed_) {
    if (programs_ == Programs::octave && asked.empty()) add_names_once(folder, ".*");
    add_names_in(folder);
  }
}

void Observation::add_times() {
  const auto is_written = [&](const std::string& path) {
    const auto inner = written_.lower_bound(path + "/");
    return written_.contains(path) || (inner != written_.end() && inner->starts_with(path + "/"));
  };
  for (const auto& [folder, rivals] : compared_) {
    for (const std::string& path : rivals) {
      if (is_written(path)) {
        users_.remove(path + "/..");
      } else if (rivals.size() > 1 && !users_.states().contains(path + "/..")) {
        users_.add_time(path);
      }
    }
  }
}

void Observation::add_names_once(const fs::path& folder, const std::string& ending) {
  if (!users_.states().contains(folder / ("*" + ending))) users_.add_names(folder, ending);
}

void Observation::add_one(const FileLog::Entry& entry) {
  if (entry.kind == Kind::read && made_if_missing_.erase(entry.path) > 0) {
    own_.erase(entry.path);
    opened_[entry.path] = {};
  }
  if (own_.contains(entry.path) || entry.kind == Kind::amended) return;
  if (entry.kind == Kind::written) {
    if (opened_.contains(entry.path)) return;
    const auto state = users_.states().find(entry.path);
    if (state != users_.states().end() && state->second == Dependencies::kAbsent)
      made_if_missing_.insert(entry.path);
    disown(entry.path);
  } else if (entry.kind == Kind::read || entry.kind == Kind::updated ||
             entry.kind == Kind::loaded) {
    add_opened(entry);
  } else if (entry.kind == Kind::found) {
    add_found(entry);
  } else if (installed_files_.has(entry.path)) {
    return;
  } else if (entry.kind == Kind::listed) {
    // Octave asks about the names in a folder of its path. A listing without that is the user's.
    const auto [listed, is_new] = listed_.try_emplace(entry.path);
    if (programs_ == Programs::octave && !is_new && listed->second.empty())
      add_names_once(entry.path, ".*");
    listed->second.clear();
  } else if (entry.kind == Kind::resolved) {
    add_links_in(entry.path, users_);
  } else if (const fs::path path = entry.path; path.stem() == "*" && path.has_extension()) {
    add_names_once(path.parent_path(), path.extension());
    if (const auto listed = listed_.find(path.parent_path()); listed != listed_.end())
      listed->second.insert(path.filename());
  } else {
    users_.add_absent(entry.path);
  }
}

void Observation::disown(const std::string& file) {
  own_.insert(file);
  users_.remove(file);
  installed_.remove(file);
}

bool Observation::is_in_a_home(const fs::path& path) const {
  const fs::path normal = path.lexically_normal();
  return std::ranges::any_of(homes_, [&](const fs::path& home) { return is_within(normal, home); });
}

// Tools and libraries keep theirs in hidden folders, as the CUDA driver does in ~/.nv.
bool Observation::is_a_cache(const fs::path& file) {
  return programs_ == Programs::build_tools || installed_files_.has(file) ||
         (!is_in_a_home(file) && file.lexically_normal().string().find("/.") != std::string::npos);
}

void Observation::add_opened(const FileLog::Entry& entry) {
  const auto [known, is_new] = opened_.try_emplace(entry.path, entry.version);
  if (!is_new && known->second == entry.version) return;
  const bool is_installed = installed_files_.has(entry.path);
  Dependencies& of_its_kind = is_installed ? installed_ : users_;
  if (entry.kind == Kind::loaded) libraries_.push_back(entry);
  if (const auto state = users_.states().find(entry.path);
      state != users_.states().end() &&
      (state->second.starts_with(Dependencies::kSeen) || (is_new && written_.contains(entry.path))))
    users_.remove(entry.path);

  // Its version is checked after it is read, so that the state is of what the program saw.
  Dependencies now;
  is_installed ? now.add_stamp(entry.path) : now.add_contents(entry.path);
  const std::optional<FileVersion> version = version_of(entry.path);
  if (version == known->second) {
    of_its_kind.add(now);
  } else if (!version && entry.version.nanoseconds > started_nanoseconds_) {
    disown(entry.path);
  } else {
    of_its_kind.add(entry.path, Dependencies::kUnsettled);
  }
}

void Observation::add_found(const FileLog::Entry& entry) {
  if (programs_ == Programs::build_tools || installed_files_.has(entry.path)) return;
  const fs::path path = entry.path;
  // Octave lists each folder on its path, and then asks about each name in it once.
  if (const auto listed = listed_.find(path.parent_path());
      programs_ == Programs::octave && listed != listed_.end() &&
      listed->second.insert(path.filename()).second)
    return;
  // Its dir() asks twice, also about "..".
  if (path.filename() == "..") {
    if (programs_ == Programs::octave && listed_.contains(path.parent_path()))
      add_names_once(path.parent_path(), ".*");
    return;
  }
  std::error_code unknown;
  const bool is_folder = fs::is_directory(path, unknown);
  if (!is_script(path) && !is_report(path) &&
      (!is_folder || (is_in_a_home(path) && !holds_scripts(path))))
    compared_[path.parent_path()].insert(path);
  if (users_.states().contains(path)) return;
  if (is_folder) {
    if (is_in_a_home(path)) users_.add_seen(path);
    return;
  }
  Dependencies now;
  now.add_seen(path);
  if (const std::optional<FileVersion> version = version_of(path); version == entry.version) {
    users_.add(now);
  } else if (version || entry.version.nanoseconds <= started_nanoseconds_) {
    users_.add(path, Dependencies::kUnsettled);
  }
}

// Reports may come and go in a folder of scripts, so of its names only those count that are
// scripts, or that have the extension of a file that was read.
void Observation::add_names_in(const fs::path& folder) {
  const std::string of_scripts = programs_ == Programs::python   ? ".py"
                                 : programs_ == Programs::octave ? ".m"
                                                                 : "";
  std::set<std::string> extensions;
  if (!of_scripts.empty()) extensions.insert(of_scripts);
  const bool was_seen = users_.states().contains(folder / ("*" + of_scripts));
  // Without scripts it holds data, and any new name there may matter.
  if (!was_seen && (of_scripts.empty() || names_matching(folder / ("*" + of_scripts)).empty()))
    extensions.insert("");
  const bool uses_every_name = users_.states().contains(folder / "*.*");
  for (const fs::path& file : users_.files()) {
    if (is_script(file)) continue;
    if (file.parent_path() == folder) {
      // "**.csv" matches as "*.csv" does, and says that the program did not ask for it by pattern.
      if (file.has_extension()) extensions.insert("*" + file.extension().string());
    } else if (uses_every_name && file.string().starts_with((folder / "").string())) {
      // It may have chosen this subfolder among others like it.
      extensions.insert(file.has_extension() ? "**" + file.extension().string() : "");
    }
  }
  for (const std::string& extension : extensions) add_names_once(folder, extension);
}

void Observation::start_again() {
  users_ = installed_ = {};
  opened_.clear();
  written_.clear();
  made_if_missing_.clear();
  compared_.clear();
  own_.clear();
  add(std::exchange(libraries_, {}));
}

}  // namespace sil::os
