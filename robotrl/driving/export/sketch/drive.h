// Steers a walk through a gait set, as robotrl/driving/control/driver.py and heading.py do. Portable.
#pragma once

#include "senses.h"
#include "walk.h"

class Steering {
 public:
  // The blend that a walk begins with. It forgets any turn that was made while standing.
  Blend begin() {
    eased_ = {0, 0};
    has_heading_ = false;
    return Blend(eased_);
  }

  // Whatever turn it still owed, since a limp robot may have been put anywhere.
  void forget() { owed_rad_ = smoothed_rad_ = 0; }

  // Call it after each pose.
  void steer(Walk& walk, Motion wanted, const Senses& senses) {
    const float trim_rad_s = senses.has_imu ? holdHeading(wanted, senses.attitude) : 0;
    approach(eased_.forward_m_s, wanted.forward_m_s, kSpeedStepMS);
    approach(eased_.turn_rad_s, wanted.turn_rad_s, kTurnStepRadS);
    if (++ticks_ < kTicksPerBlend) return;
    ticks_ = 0;
    walk.steer(Blend({eased_.forward_m_s, eased_.turn_rad_s + trim_rad_s}));
  }

 private:
  static const uint8_t kTicksPerBlend = 2;

  static void approach(float& value, float wanted, float most) {
    value += clamped(wanted - value, -most, most);
  }

  // A proportional controller on the turn that the robot still owes.
  float holdHeading(Motion wanted, const Attitude& attitude) {
    if (has_heading_) {
      const float turned_rad = turnCdeg(heading_cdeg_, attitude.heading_cdeg) * kRadPerCdeg;
      owed_rad_ += wanted.turn_rad_s * kTickS - turned_rad;
      owed_rad_ = clamped(owed_rad_, -kMostOwedRad, kMostOwedRad);
    }
    has_heading_ = true;
    heading_cdeg_ = attitude.heading_cdeg;
    smoothed_rad_ += (owed_rad_ - smoothed_rad_) * (kTickS / kHeadingSmoothingS);
    return kHeadingGainPerS * smoothed_rad_;
  }

  Motion eased_ = {0, 0};
  float owed_rad_ = 0, smoothed_rad_ = 0;
  int16_t heading_cdeg_ = 0;
  bool has_heading_ = false;
  uint8_t ticks_ = 0;
};
