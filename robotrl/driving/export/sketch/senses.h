// What the board knows of the robot at one tick. Portable.
#pragma once

#include "robot.h"

const float kRadPerCdeg = kHalfTurnRad / 18000;

struct Senses {
  bool has_servos;  // a PCA9685 answers for every joint
  bool has_imu, knows_gyro_bias;
  Attitude attitude;
  bool has_battery;
  uint16_t battery_mv;
};

// The shorter way round, since a heading wraps at half a turn.
inline int16_t turnCdeg(int16_t from_cdeg, int16_t to_cdeg) {
  const int32_t turn_cdeg = int32_t(to_cdeg) - from_cdeg;
  return turn_cdeg + (turn_cdeg > 18000 ? -36000 : turn_cdeg < -18000 ? 36000 : 0);
}
