#include <cmath>

#include "types.h"

// Pendulums of different inertia, which start at rest. A step is 10 ms.
void arm(int /*step*/, Gains /*gains*/, float /*target*/, Joint* state, const float* /*integral*/,
         const float* torque) {
  static Joint joints[kJoints];
  for (int j = 0; j < kJoints; ++j) {
    const float inertia = 0.2F + 0.1F * j;
    joints[j].speed += 0.01F * (torque[j] - 2 * std::sin(joints[j].angle)) / inertia;
    joints[j].angle += 0.01F * joints[j].speed;
    state[j] = joints[j];
  }
}
