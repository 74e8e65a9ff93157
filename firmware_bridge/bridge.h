// The rules: states, pulse and slew limits, and stopping when the host goes quiet. Portable.
#pragma once

#include "framing.h"
#include "protocol.h"

const uint8_t kStepMs = 5;

class Bridge {
 public:
  void setOutputs(uint32_t channels) { outputs_ = channels; }
  void greet(uint8_t sequence);
  Result obey(const Frame& frame);
  // Let kStepMs pass.
  void step();
  // A PCA9685 has gone. Limp until greeted again.
  void fault();

  State state() const { return state_; }
  bool powered() const { return armed_ != 0; }
  uint32_t clockMs() const { return clock_ms_; }
  const Mounting& mounting() const { return mounting_; }
  // The channel's pulse in counts of a PCA9685 at 50 Hz, or 0 for none.
  uint16_t counts(uint8_t number) const;

 private:
  struct Channel {
    uint16_t min_us, max_us, rest_us;
    uint16_t target_us;
    uint16_t now_us;  // 0 while it has no pulse
    uint8_t us_per_step;
    bool armed;
  };

  Result dispatch(const Frame& frame);
  Result setLimits(const uint8_t* payload);
  Result mount(const uint8_t* payload);
  Result stagger(uint8_t ticks);
  Result arm(const uint8_t* payload);
  Result pose(const uint8_t* payload, uint8_t length);
  void move(Channel& channel);
  void sink();
  void disarm(State state);
  uint16_t staggerMs() const;
  bool resting() const { return state_ == State::kLimp || state_ == State::kStopped; }

  Channel channels_[kChannels] = {};
  Mounting mounting_ = kFlat;
  State state_ = State::kFresh;
  uint8_t sequence_ = 0;
  uint8_t stagger_ticks_ = 1, next_stagger_ticks_ = 1;
  uint32_t outputs_ = 0, configured_ = 0, armed_ = 0;  // a bit for each channel
  uint32_t clock_ms_ = 0, heard_ms_ = 0, moved_ms_ = 0, powered_ms_ = 0;
};
