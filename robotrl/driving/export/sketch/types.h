// The shapes of the tables in robot.h. Angles are of the servos' shafts, in gait.h's steps.
#pragma once

#include <string.h>

#include "gait.h"
#include "protocol.h"

constexpr float kHalfTurnRad = 3.14159265f;

struct Motion {
  float forward_m_s, turn_rad_s;  // left is positive

  bool isStill() const { return forward_m_s == 0 && turn_rad_s == 0; }
};

struct Joint {
  Limits limits;
  uint8_t place;  // in a POSE, which lists the lowest channel first
  int16_t rest, centre;
  float zero_us, us_per_step;
};

// One gait of the set, and what it does.
struct Anchor {
  Motion motion;
  float cadence_hz;
  float heat;            // of the worst servo, where 1 is what it can sustain
  uint16_t first_track;  // of one for each joint, or kInGaitH
};

const uint16_t kInGaitH = 0xFFFF;

// One joint's angle through a cycle: middle + gain * shape[frame + shift] / 128.
struct Track {
  uint8_t shape, shift;
  int16_t middle, gain;
};

template <typename Entry>
Entry fromFlash(const Entry& stored) {
#ifdef __AVR__
  Entry entry;
  memcpy_P(&entry, &stored, sizeof entry);
  return entry;
#else
  return stored;
#endif
}

inline float clamped(float value, float low, float high) {
  return value < low ? low : value > high ? high : value;
}
