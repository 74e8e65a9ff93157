// An optional divider from the battery to an analogue pin.
#pragma once

#include "config.h"
#include "platform.h"

class Battery {
 public:
  void detect() {
    present_ = platform::hasDivider(kBatteryPin);
    sample();
  }

  void service(uint32_t now_ms) {
    if (now_ms - sampled_ms_ < kSampleEveryMs) return;
    sampled_ms_ = now_ms;
    sample();
  }

  bool present() const { return present_; }
  uint16_t millivolts() const { return millivolts_; }

 private:
  static const uint8_t kSampleEveryMs = 20;

  void sample() {
    const uint16_t counts = present_ ? platform::readAnalog(kBatteryPin) : 0;
    millivolts_ = counts * kBatteryFullScaleMv / kAnalogFullScale;
  }

  bool present_ = false;
  uint16_t millivolts_ = 0;
  uint32_t sampled_ms_ = 0;
};
