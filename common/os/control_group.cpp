#include "common/os/control_group.h"

#include <fstream>
#include <sstream>

#include "common/os/system.h"

namespace sil::os {
namespace {
namespace fs = std::filesystem;

struct Hierarchy {
  std::string file_system;
  // Empty in version 2, which has one hierarchy for all controllers.
  std::string controller;
  std::string limit_file;
  fs::path usual_folder;

  [[nodiscard]] bool is_among(const std::string& controllers) const {
    return ("," + controllers + ",").find("," + controller + ",") != std::string::npos;
  }
};

struct Mount {
  fs::path folder;
  // The group that the folder shows. In a container that may be the container's own.
  fs::path group;
};

// A line is "4:memory:/slurm/job_7".
fs::path own_group(const Hierarchy& hierarchy) {
  std::ifstream lines(system_path("/proc/self/cgroup"));
  for (std::string number, controllers, group; std::getline(lines, number, ':') &&
                                               std::getline(lines, controllers, ':') &&
                                               std::getline(lines, group);) {
    if (hierarchy.is_among(controllers)) return group;
  }
  return "/";
}

// A line is "36 25 0:31 GROUP FOLDER rw shared:14 - cgroup cgroup rw,memory".
Mount mount_of(const Hierarchy& hierarchy) {
  Mount found{hierarchy.usual_folder, "/"};
  std::ifstream lines(system_path("/proc/self/mountinfo"));
  for (std::string line; std::getline(lines, line);) {
    if (line.find(" - " + hierarchy.file_system + " ") == std::string::npos) continue;
    if (!hierarchy.controller.empty() && !hierarchy.is_among(line.substr(line.rfind(' ') + 1)))
      continue;
    std::string skipped;
    std::string group;
    std::string folder;
    std::istringstream(line) >> skipped >> skipped >> skipped >> group >> folder;
    found = {folder, group};
    if (found.folder == hierarchy.usual_folder) break;
  }
  return found;
}

void lower_to_limits_in(const Hierarchy& hierarchy, std::optional<Limit>& lowest) {
  const Mount mount = mount_of(hierarchy);
  fs::path below = own_group(hierarchy).lexically_relative(mount.group);
  if (below.empty() || *below.begin() == "." || *below.begin() == "..") below.clear();
  for (bool is_last = false; !is_last; below = below.parent_path()) {
    is_last = below.empty();
    const fs::path file = mount.folder / below / hierarchy.limit_file;
    std::size_t bytes = 0;
    if (std::ifstream(system_path(file)) >> bytes && (!lowest || bytes < lowest->bytes))
      lowest = Limit{bytes, "the control group's limit in " + file.string()};
  }
}

}  // namespace

std::optional<Limit> read_group_memory_limit() {
  std::optional<Limit> lowest;
  lower_to_limits_in({"cgroup2", "", "memory.max", "/sys/fs/cgroup"}, lowest);
  lower_to_limits_in({"cgroup", "memory", "memory.limit_in_bytes", "/sys/fs/cgroup/memory"},
                     lowest);
  return lowest;
}

}  // namespace sil::os
