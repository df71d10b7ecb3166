// PID control of a robot's joints. The integrator stops while the torque is at its limit.
#include "types.h"

__global__ void control(Gains gains, float target, const Joint* state, float* integral,
                        float* torque) {
  const int j = threadIdx.x;
  const float error = target - state[j].angle;
  const float wanted =
      gains.proportional * error + gains.integral * integral[j] - gains.derivative * state[j].speed;
  torque[j] = fminf(fmaxf(wanted, -gains.most_torque), gains.most_torque);
  if (torque[j] == wanted) integral[j] += 0.01F * error;
}
