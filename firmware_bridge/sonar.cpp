#include "sonar.h"

#include "config.h"

static const uint8_t kPingEveryMs = 60;  // lets the last ping's echoes die away
static const uint32_t kSoundMPerS = 343;
static const uint32_t kLongestEchoUs = 23400;  // 4 m. With no echo the pin stays high for longer.

enum class Echo : uint8_t { kAwaited, kBegun, kEnded };

static volatile Echo echo = Echo::kEnded;
static volatile uint32_t began_us, ended_us;  // not written again until the next ping

static void onEchoEdge() {
  const bool high = digitalRead(kEchoPin);
  if (high && echo == Echo::kAwaited) {
    began_us = micros();
    echo = Echo::kBegun;
  } else if (!high && echo == Echo::kBegun) {
    ended_us = micros();
    echo = Echo::kEnded;
  }
}

void Sonar::begin() {
  if (kEchoPin == kNoPin) return;
  pinMode(kTriggerPin, OUTPUT);
  pinMode(kEchoPin, INPUT_PULLUP);
  attachInterrupt(digitalPinToInterrupt(kEchoPin), onEchoEdge, CHANGE);
}

void Sonar::service(uint32_t now_ms) {
  if (kEchoPin == kNoPin) return;
  // Against the pull-up, only a sensor takes the pin low.
  present_ = present_ || digitalRead(kEchoPin) == LOW;
  if (listening_ && echo == Echo::kEnded) finish(ended_us - began_us);
  if (!present_ || now_ms - pinged_ms_ < kPingEveryMs) return;
  if (listening_) finish(0);
  pinged_ms_ = now_ms;
  ping();
}

void Sonar::ping() {
  echo = Echo::kAwaited;
  listening_ = true;
  digitalWrite(kTriggerPin, HIGH);
  delayMicroseconds(10);
  digitalWrite(kTriggerPin, LOW);
}

void Sonar::finish(uint32_t echo_us) {
  range_mm_ = echo_us <= kLongestEchoUs ? echo_us * kSoundMPerS / 2000 : 0;
  pings_++;
  listening_ = false;
}
