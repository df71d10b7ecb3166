#pragma once

constexpr int kJoints = 6;

struct Gains {
  float proportional, integral, derivative;
  float most_torque;
};

struct Joint {
  float angle, speed;
};
