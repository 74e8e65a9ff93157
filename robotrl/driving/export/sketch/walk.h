// One walk: its ramps, and its changes of blend, as in robotrl/hal/streaming.py. Portable.
#pragma once

#include <math.h>

#include "blend.h"

inline float ease(float part) { return 0.5f - 0.5f * cos(kHalfTurnRad * clamped(part, 0, 1)); }

class Walk {
 public:
  // `steady_s` is the time between the ramps, and may be INFINITY.
  void begin(const Blend& blend, float steady_s) {
    blend_ = blend;
    is_steered_ = false;
    phase_ = ticks_ = 0;
    memset(gaps_, 0, sizeof gaps_);
    ramp_out_s_ = kRampOutS;
    steady_end_s_ = kRampInS + steady_s;
  }

  // Ramps out from the next pose on.
  void stop(float ramp_s) {
    if (timeS() >= steady_end_s_) return;
    steady_end_s_ = timeS();
    ramp_out_s_ = ramp_s;
  }

  // Carries on with another blend from the next pose on, keeping phase.
  void steer(const Blend& blend) {
    next_ = blend;
    is_steered_ = true;
  }

  // Gives the next tick's pose, or false once the walk is over.
  bool step(int16_t* pose) {
    if (timeS() >= steady_end_s_ + ramp_out_s_ - kRoundingS) return false;
    ticks_++;
    phase_ += kTickS * blend_.cadence_hz;
    phase_ -= uint8_t(phase_);
    blend_.poseAt(phase_, pose);
    if (is_steered_) takeNextBlend(pose);
    const float time_s = timeS();
    const float share = isStopping() ? ease(steady_end_s_ / kRampInS) *
                                           ease(1 - (time_s - steady_end_s_) / ramp_out_s_)
                                     : time_s < kRampInS ? ease(time_s / kRampInS) : 1;
    for (uint8_t n = 0; n < GAIT_JOINTS; n++) {
      const int16_t centre = fromFlash(kJoints[n].centre);
      gaps_[n] *= 1 - kSteerBlend;
      pose[n] = centre + int16_t(share * (pose[n] + gaps_[n] - centre));
    }
    return true;
  }

  bool isStopping() const { return timeS() > steady_end_s_ + kRoundingS; }
  float phase() const { return phase_; }
  float heat() const { return blend_.heat; }

 private:
  static constexpr float kRoundingS = 0.001f;
  static constexpr float kSteerBlend = 0.2f;  // share of the gap that closes each tick

  float timeS() const { return ticks_ * kTickS; }

  // The jump between the two becomes a gap, which closes over the next ticks.
  void takeNextBlend(int16_t* pose) {
    for (uint8_t n = 0; n < GAIT_JOINTS; n++) gaps_[n] += pose[n];
    blend_ = next_;
    blend_.poseAt(phase_, pose);
    for (uint8_t n = 0; n < GAIT_JOINTS; n++) gaps_[n] -= pose[n];
    is_steered_ = false;
  }

  Blend blend_, next_;
  bool is_steered_ = false;
  uint32_t ticks_ = 0;
  float phase_ = 0, steady_end_s_ = 0, ramp_out_s_ = kRampOutS;
  float gaps_[GAIT_JOINTS] = {};
};
