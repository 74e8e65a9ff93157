// Steers one gait by its reflex, as robotrl/bench/control/steering.py does. Portable.
#pragma once

#include "senses.h"
#include "walk.h"

class Steering {
 public:
  // The blend that a walk begins with. Its heading then is the one to keep.
  Blend begin() {
    ticks_ = step_ = 0;
    origin_cdeg_ = sum_rad_ = 0;
    return Blend({0, 0});
  }

  // Nothing outlasts a walk.
  void forget() {}

  // Call it after each pose. It corrects the gait twice a cycle.
  void steer(Walk& walk, Motion, const Senses& senses) {
    if (kColumns == 1 || !senses.has_imu) return;
    if (ticks_ == 0) first_cdeg_ = senses.attitude.heading_cdeg;
    const int16_t heading_cdeg = turnCdeg(first_cdeg_, senses.attitude.heading_cdeg);
    // The entry for the present holds its newest tick.
    seen_[(ticks_ + kTicksPerEntry - 1) / kTicksPerEntry % kEntries] = {heading_cdeg,
                                                                        senses.attitude.roll_cdeg};
    const uint8_t step = (walk.phase() >= 0.5f) + 2 * walk.isStopping();
    if (++ticks_ <= kStillTicks) {
      origin_cdeg_ += float(heading_cdeg) / kStillTicks;
    } else if (step != step_) {
      step_ = step;
      walk.steer(Blend({0, correctionM(walk.isStopping())}));
    }
  }

 private:
  static const uint8_t kStillTicks = 4, kSamples = 24;
  static constexpr float kMostSumRad = kHalfTurnRad / 3;
  static constexpr float kTicksPerCycle = GAIT_PERIOD_S / kTickS;
  static const uint8_t kTicksPerEntry = 1 + kTicksPerCycle / 50;  // to fit a slow gait in RAM
  static const uint8_t kEntries = kColumns == 1 ? 1 : 3 + kTicksPerCycle / kTicksPerEntry;

  struct Entry {
    int16_t heading_cdeg, roll_cdeg;
  };

  // Over a whole cycle, sway cancels.
  float correctionM(bool is_stopping) {
    const uint32_t newest = (ticks_ + kTicksPerEntry - 2) / kTicksPerEntry;
    const uint8_t head = newest % kEntries;
    float heading = 0, roll = 0, rate = seen_[head].heading_cdeg;
    for (uint8_t n = 0; n <= kSamples; n++) {
      const float age = clamped(n * (kTicksPerCycle / kTicksPerEntry / kSamples), 0, newest);
      const uint8_t whole = age;
      const Entry& later = seen_[(head + kEntries - whole) % kEntries];
      const Entry& earlier = seen_[(head + 2 * kEntries - whole - 1) % kEntries];
      const float part = age - whole;
      const float then =
          later.heading_cdeg + part * turnCdeg(later.heading_cdeg, earlier.heading_cdeg);
      if (n == kSamples) {
        rate -= then;
      } else {
        heading += then;
        roll += later.roll_cdeg + part * turnCdeg(later.roll_cdeg, earlier.roll_cdeg);
      }
    }
    // The mean is half a cycle old.
    const float heading_rad = (heading / kSamples - origin_cdeg_ + rate / 2) * kRadPerCdeg;
    sum_rad_ = clamped(sum_rad_ + heading_rad, -kMostSumRad, kMostSumRad);
    return reflex::bias_m + reflex::heading_m_per_rad * heading_rad +
           reflex::rate_m_per_rad * kRadPerCdeg * rate + reflex::sum_m_per_rad * sum_rad_ +
           reflex::roll_m_per_rad * kRadPerCdeg / kSamples * roll +
           reflex::stopping_m * is_stopping;
  }

  Entry seen_[kEntries] = {};
  uint32_t ticks_ = 0;
  uint8_t step_ = 0;
  int16_t first_cdeg_ = 0;
  float origin_cdeg_ = 0, sum_rad_ = 0;
};
