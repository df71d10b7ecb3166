#pragma once

#include <optional>
#include <string>

namespace sil::os {

struct Obstacle {
  std::string cause;
  std::string fix;
};

// What keeps this user from the GPU's device files, if anything does.
std::optional<Obstacle> obstacle_to_gpu();

}  // namespace sil::os
