#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace sil::os {

// The files that a result rests on, each with the state that it was in. Whatever is kept for later
// (a build, a verdict, a recording) is kept with one of these, and stands only while that is
// current.
//
// A file that was looked for in vain counts too, since it would be used if it appeared. Paths are
// as they were opened, so a link that now leads elsewhere is a change. An Observation makes one
// from what a program did.
class Dependencies {
 public:
  // By absolute path.
  using States = std::map<std::string, std::string>;

  // The states. Others are a digest of the contents, or begin with one of the prefixes.
  static constexpr std::string_view kAbsent{""};
  // It changed while it was in use, so nothing can be said of what was read.
  static constexpr std::string_view kUnsettled = "unsettled";
  // The size and time of a file that is not worth reading.
  static constexpr std::string_view kStamp = "stamp:";
  // The path is "FOLDER/*.EXTENSION", and a digest of the names that match follows.
  static constexpr std::string_view kNames = "names:";
  // The path is "LINK/.", and what the link holds follows.
  static constexpr std::string_view kLink = "link:";
  // It was asked about but not opened. The size and time follow, unless it is a folder or
  // may be a report.
  static constexpr std::string_view kSeen = "seen:";
  // The path is "PATH/..", and the time at which PATH was modified follows.
  static constexpr std::string_view kTime = "time:";
  // The code read it and also changed it. The state that it left it in follows.
  static constexpr std::string_view kRewritten = "rewritten:";

  // These note how things are now. A rewritten file loses any earlier state.
  void add_contents(const std::filesystem::path& file);
  void add_stamp(const std::filesystem::path& file);
  void add_seen(const std::filesystem::path& path);
  void add_time(const std::filesystem::path& path);
  void add_rewritten(const std::filesystem::path& file);
  void add_names(const std::filesystem::path& folder, const std::string& extension);
  // Of a path that was not found. The first part of it that is missing stands for all below.
  void add_absent(const std::filesystem::path& path);

  // A path that is known with another state becomes unsettled, unless it is rewritten.
  void add(const std::string& path, std::string_view state);
  void add(const Dependencies& others);
  void remove(const std::string& path) { states_.erase(path); }

  // Whether a state tells of the parent of its path.
  static bool is_of_parent(std::string_view state) {
    return state.starts_with(kNames) || state.starts_with(kLink) || state.starts_with(kTime);
  }

  [[nodiscard]] const States& states() const { return states_; }
  // Those that were opened.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  // Those that the code also changed.
  [[nodiscard]] std::vector<std::filesystem::path> rewritten() const;
  [[nodiscard]] bool is_current() const;

  bool operator==(const Dependencies&) const = default;

 private:
  States states_;
};

// Changes whenever the file does. Empty if it does not exist.
std::string stamp_of(const std::filesystem::path& file);

}  // namespace sil::os
