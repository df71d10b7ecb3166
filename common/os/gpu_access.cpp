#include "common/os/gpu_access.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "common/os/system.h"

namespace sil::os {

std::optional<Obstacle> obstacle_to_gpu() {
  const std::vector<std::string> groups = group_names();
  const bool is_in_video = std::count(groups.begin(), groups.end(), "video") > 0;
  const std::string user = user_name();
  const std::string join = "run `sudo usermod -aG video " + user + "` there, and log in again";
  if (is_tegra() && !is_in_video && ::geteuid() != 0) {
    return Obstacle{"the user " + user + " is not in the group video", join};
  }
  for (const std::string file : {"/dev/nvmap", "/dev/nvhost-gpu", "/dev/nvgpu/igpu0/ctrl",
                                 "/dev/nvidiactl", "/dev/nvidia0", "/dev/nvidia-uvm"}) {
    if (::access(system_path(file).c_str(), R_OK | W_OK) == 0 || errno == ENOENT) continue;
    return Obstacle{std::string("the user ").append(user).append(" may not open ").append(file),
                    is_in_video ? "join the group that owns it, and log in again" : join};
  }
  return std::nullopt;
}

}  // namespace sil::os
