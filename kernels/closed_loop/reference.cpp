#include <algorithm>

#include "types.h"

template <class T>
void control(Gains gains, T target, const Joint* state, T* integral, T* torque) {
  for (int j = 0; j < kJoints; ++j) {
    const T error = target - state[j].angle;
    const T wanted = gains.proportional * error + gains.integral * integral[j] -
                     gains.derivative * T(state[j].speed);
    torque[j] = std::clamp<T>(wanted, -gains.most_torque, gains.most_torque);
    if (torque[j] == wanted) integral[j] += error / 100;
  }
}
