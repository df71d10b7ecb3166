#include "common/os/observation.h"

#include <ctime>
#include <utility>

#include "common/os/folder_names.h"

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

Observation::Observation(std::vector<fs::path> homes, std::string script_extension)
    : installed_files_(std::move(homes)),
      script_extension_(std::move(script_extension)),
      started_nanoseconds_(nanoseconds_now()) {}

void Observation::add(std::span<const FileLog::Entry> entries) {
  for (const FileLog::Entry& entry : entries) {
    if (entry.kind != Kind::written) continue;
    written_.insert(entry.path);
    users_.remove(entry.path);
    installed_.remove(entry.path);
  }
  for (const FileLog::Entry& entry : entries) {
    if (written_.contains(entry.path)) continue;
    if (entry.kind == Kind::read || entry.kind == Kind::updated || entry.kind == Kind::loaded) {
      add_opened(entry);
    } else if (installed_files_.has(entry.path)) {
      continue;
    } else if (entry.kind == Kind::listed) {
      listed_.insert(entry.path);
    } else if (entry.kind == Kind::resolved) {
      add_links_in(entry.path, users_);
    } else if (const fs::path path = entry.path; path.stem() == "*" && path.has_extension()) {
      if (!users_.states().contains(path)) users_.add_names(path.parent_path(), path.extension());
    } else {
      users_.add_absent(entry.path);
    }
  }
  for (const std::string& folder : listed_) add_names_in(folder);
}

void Observation::add_opened(const FileLog::Entry& entry) {
  const auto [known, is_new] = opened_.try_emplace(entry.path, entry.version);
  if (!is_new && known->second == entry.version) return;
  const bool is_installed = installed_files_.has(entry.path);
  Dependencies& of_its_kind = is_installed ? installed_ : users_;
  if (entry.kind == Kind::loaded) libraries_.push_back(entry);

  // Its version is checked after it is read, so that the state is of what the program saw.
  Dependencies now;
  is_installed ? now.add_stamp(entry.path) : now.add_contents(entry.path);
  const std::optional<FileVersion> version = version_of(entry.path);
  if (version == known->second) {
    of_its_kind.add(now);
  } else if (version ? entry.kind == Kind::updated
                     : entry.version.nanoseconds > started_nanoseconds_) {
    written_.insert(entry.path);
    of_its_kind.remove(entry.path);
  } else {
    of_its_kind.add(entry.path, Dependencies::kUnsettled);
  }
}

void Observation::add_names_in(const fs::path& folder) {
  std::set<std::string> extensions;
  if (!script_extension_.empty()) extensions.insert(script_extension_);
  const bool was_seen = users_.states().contains(folder / ("*" + script_extension_));
  // Without scripts it holds data, and any new name there may matter.
  if (!was_seen &&
      (script_extension_.empty() || names_matching(folder / ("*" + script_extension_)).empty()))
    extensions.insert("");
  for (const fs::path& file : users_.files()) {
    // "**.csv" matches as "*.csv" does, and says that the program did not ask for it by pattern.
    if (file.parent_path() == folder && file.has_extension() && !is_script(file))
      extensions.insert("*" + file.extension().string());
  }
  for (const std::string& extension : extensions) {
    if (!users_.states().contains(folder / ("*" + extension))) users_.add_names(folder, extension);
  }
}

void Observation::start_again() {
  users_ = installed_ = {};
  opened_.clear();
  written_.clear();
  add(std::exchange(libraries_, {}));
}

}  // namespace sil::os
