// Gives the bridge's core the orders that a computer would, so that all its rules hold. Portable.
#pragma once

#include "bridge.h"
#include "robot.h"

class Servos {
 public:
  explicit Servos(Bridge& bridge) : bridge_(bridge) {}

  // While limp. It also clears a fault.
  void greet() {
    bridge_.greet(sequence_);
    order(kMount, &kMounting, sizeof kMounting);
  }

  // They wake one by one, at the rest pose.
  void wake() {
    for (const Joint& joint : kJoints) {
      const Limits limits = fromFlash(joint.limits);
      order(kLimits, &limits, sizeof limits);
    }
    order(kArm, &kUsedChannels, sizeof kUsedChannels);
  }

  // False if they are not powered.
  bool move(const int16_t* pose) {
    uint16_t pulses_us[GAIT_JOINTS];
    for (uint8_t n = 0; n < GAIT_JOINTS; n++) {
      const Joint joint = fromFlash(kJoints[n]);
      const float pulse_us = joint.zero_us + joint.us_per_step * pose[n];
      pulses_us[joint.place] = clamped(pulse_us + 0.5f, 0, kMaxPulseUs);
    }
    return order(kPose, pulses_us, sizeof pulses_us);
  }

  void relax() { order(kRelax, nullptr, 0); }

 private:
  bool order(Kind kind, const void* payload, uint8_t length) {
    const Frame frame = {kind, ++sequence_, static_cast<const uint8_t*>(payload), length};
    return bridge_.obey(frame) == Result::kDone;
  }

  Bridge& bridge_;
  uint8_t sequence_ = 0;
};
