#include "bridge.h"

#include <stdlib.h>
#include <string.h>

static const uint8_t kStaggerMs = 20;  // between servos, so that their inrush does not add up
static const uint8_t kSinkUsPerStep = 4;
static const uint8_t kSettleMs = 200;

template <typename Number>
static Number clamp(Number value, Number low, Number high) {
  return value < low ? low : value > high ? high : value;
}

void Bridge::greet(uint8_t sequence) {
  sequence_ = sequence;
  mounting_ = kFlat;
  next_stagger_ticks_ = 1;
  if (state_ == State::kArmed) {
    sink();
  } else if (state_ != State::kSinking) {
    state_ = State::kLimp;
  }
}

Result Bridge::obey(const Frame& frame) {
  if (state_ == State::kFresh || state_ == State::kFault) return Result::kWrongState;
  const uint8_t ahead = frame.sequence - sequence_;
  if (ahead == 0 || ahead >= 128) return Result::kStale;
  sequence_ = frame.sequence;
  const Result result = dispatch(frame);
  if (result == Result::kDone) heard_ms_ = clock_ms_;
  return result;
}

void Bridge::step() {
  clock_ms_ += kStepMs;
  if (state_ == State::kArmed && clock_ms_ - heard_ms_ >= kQuietMs) sink();
  for (Channel& channel : channels_) {
    if (channel.armed) move(channel);
  }
  if (state_ == State::kSinking && clock_ms_ - moved_ms_ >= kSettleMs) disarm(State::kStopped);
}

void Bridge::fault() {
  if (state_ != State::kFresh) disarm(State::kFault);
}

uint16_t Bridge::counts(uint8_t number) const {
  const Channel& channel = channels_[number];
  if (channel.now_us == 0) return 0;
  // One count is 122/25 us, or 65536/13430: an AVR is slow to divide.
  const uint16_t nearest = (channel.now_us * uint32_t(13430) + 0x8000) >> 16;
  const uint32_t made = nearest * uint32_t(122);
  return nearest + (made < channel.min_us * uint32_t(25)) - (made > channel.max_us * uint32_t(25));
}

Result Bridge::dispatch(const Frame& frame) {
  if (frame.kind == kPose) return pose(frame.payload, frame.length);
  if (frame.kind == kLimits && frame.length == sizeof(Limits)) return setLimits(frame.payload);
  if (frame.kind == kArm && frame.length == sizeof armed_) return arm(frame.payload);
  if (frame.kind == kMount && frame.length == sizeof(Mounting)) return mount(frame.payload);
  if (frame.kind == kStagger && frame.length == 1) return stagger(frame.payload[0]);
  if (frame.length != 0 || (frame.kind != kPoll && frame.kind != kRelax)) return Result::kMalformed;
  if (frame.kind == kRelax) disarm(State::kLimp);
  return Result::kDone;
}

Result Bridge::setLimits(const uint8_t* payload) {
  if (!resting()) return Result::kWrongState;
  Limits limits;
  memcpy(&limits, payload, sizeof limits);
  const bool acceptable = limits.channel < kChannels && kMinPulseUs <= limits.min_us &&
                          limits.min_us <= limits.rest_us && limits.rest_us <= limits.max_us &&
                          limits.max_us <= kMaxPulseUs &&
                          limits.min_us + kMinSpanUs <= limits.max_us &&
                          kMinSlewUsPerS <= limits.slew_us_s && limits.slew_us_s <= kMaxSlewUsPerS;
  if (!acceptable) return Result::kMalformed;

  Channel& channel = channels_[limits.channel];
  channel.min_us = limits.min_us;
  channel.max_us = limits.max_us;
  channel.rest_us = limits.rest_us;
  channel.us_per_step = limits.slew_us_s / (1000 / kStepMs);
  configured_ |= uint32_t(1) << limits.channel;
  return Result::kDone;
}

Result Bridge::mount(const uint8_t* payload) {
  if (!resting()) return Result::kWrongState;
  Mounting mounting;
  memcpy(&mounting, payload, sizeof mounting);
  uint8_t used = 0;
  for (const int8_t axis : mounting.axes) used |= abs(axis) <= 3 ? 1 << abs(axis) : 0;
  if (used != 0x0E) return Result::kMalformed;
  const int8_t* axes = mounting.axes;
  const bool in_order = abs(axes[1]) == abs(axes[0]) % 3 + 1;
  if (in_order != (axes[0] * axes[1] * axes[2] > 0)) return Result::kMalformed;  // a mirror image
  mounting_ = mounting;
  return Result::kDone;
}

Result Bridge::stagger(uint8_t ticks) {
  if (!resting()) return Result::kWrongState;
  if (ticks == 0) return Result::kMalformed;
  next_stagger_ticks_ = ticks;
  return Result::kDone;
}

uint16_t Bridge::staggerMs() const { return stagger_ticks_ * kStaggerMs; }

Result Bridge::arm(const uint8_t* payload) {
  uint32_t wanted;
  memcpy(&wanted, payload, sizeof wanted);
  if (state_ == State::kArmed && wanted == armed_) return Result::kDone;  // its answer was lost
  if (!resting()) return Result::kWrongState;
  if (wanted & ~outputs_) return Result::kNoOutput;
  if (wanted == 0 || (wanted & ~configured_)) return Result::kMalformed;

  armed_ = wanted;
  for (Channel& channel : channels_) {
    channel.armed = wanted & 1;
    channel.target_us = channel.rest_us;
    wanted >>= 1;
  }
  state_ = State::kArmed;
  stagger_ticks_ = next_stagger_ticks_;
  next_stagger_ticks_ = 1;
  powered_ms_ = clock_ms_ - staggerMs();
  return Result::kDone;
}

Result Bridge::pose(const uint8_t* payload, uint8_t length) {
  if (state_ != State::kArmed) return Result::kWrongState;
  if (length != 2 * __builtin_popcountl(armed_)) return Result::kMalformed;
  for (Channel& channel : channels_) {
    if (!channel.armed) continue;
    uint16_t pulse_us;
    memcpy(&pulse_us, payload, sizeof pulse_us);
    payload += sizeof pulse_us;
    channel.target_us = clamp(pulse_us, channel.min_us, channel.max_us);
  }
  return Result::kDone;
}

void Bridge::move(Channel& channel) {
  if (channel.now_us == 0) {
    if (state_ == State::kArmed && clock_ms_ - powered_ms_ >= staggerMs()) {
      channel.now_us = channel.rest_us;
      powered_ms_ = clock_ms_;
    }
  } else if (channel.now_us != channel.target_us) {
    int most_us = channel.us_per_step;
    if (state_ == State::kSinking && most_us > kSinkUsPerStep) most_us = kSinkUsPerStep;
    channel.now_us += clamp(int(channel.target_us) - int(channel.now_us), -most_us, most_us);
    moved_ms_ = clock_ms_;
  }
}

void Bridge::sink() {
  state_ = State::kSinking;
  moved_ms_ = clock_ms_;
  for (Channel& channel : channels_) channel.target_us = channel.rest_us;
}

void Bridge::disarm(State state) {
  state_ = state;
  armed_ = 0;
  for (Channel& channel : channels_) {
    channel.armed = false;
    channel.now_us = 0;
  }
}
