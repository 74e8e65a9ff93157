// All that is particular to one family of chips. A port adds its branch here and in config.h.
#pragma once

#include <Arduino.h>
#include <Wire.h>

#include "config.h"

const int kAnalogFullScale = 1023;

#if !defined(ARDUINO_ARCH_ESP32)

namespace platform {

inline int analogReadPulledUp(uint8_t pin);

// The pull-up takes a bare pin to full scale, and a divider holds it well below.
inline bool hasDivider(uint8_t pin) { return analogReadPulledUp(pin) < kAnalogFullScale / 10 * 9; }

inline int readAnalog(uint8_t pin) { return analogRead(pin); }

inline bool isI2cHeld() { return false; }  // their time limits can be trusted

inline bool startServoPins() { return false; }

inline void writeServoPin(uint8_t, uint16_t) {}

}  // namespace platform

#endif

#if defined(ARDUINO_ARCH_AVR)

#include <avr/sleep.h>
#include <avr/wdt.h>

namespace platform {

inline void startWatchdog() { wdt_enable(WDTO_120MS); }

inline void feedWatchdog() { wdt_reset(); }

inline void startI2c() {
  Wire.begin();
  Wire.setWireTimeout(2000, true);
}

// Makes the pin an output that is never at the other level, even for a moment.
inline void drive(uint8_t pin, bool high) {
  digitalWrite(pin, high);
  pinMode(pin, OUTPUT);
}

inline int analogReadPulledUp(uint8_t pin) {
  pinMode(pin, INPUT_PULLUP);
  const int counts = analogRead(pin);
  pinMode(pin, INPUT);
  return counts;
}

// Until the next interrupt, which is never more than a millisecond away.
inline void idle() {
  set_sleep_mode(SLEEP_MODE_IDLE);
  sleep_mode();
}

}  // namespace platform

#elif defined(ARDUINO_ARCH_RP2040)

#include <hardware/gpio.h>

namespace platform {

inline void startWatchdog() { rp2040.wdt_begin(120); }

inline void feedWatchdog() { rp2040.wdt_reset(); }

inline void startI2c() {
  Wire.begin();
  Wire.setTimeout(2, true);
}

// This core's pinMode would take the pin low, whatever was written before.
inline void drive(uint8_t pin, bool high) {
  gpio_put(pin, high);
  gpio_set_dir(pin, GPIO_OUT);
  gpio_set_function(pin, GPIO_FUNC_SIO);
}

inline int analogReadPulledUp(uint8_t pin) {
  analogRead(pin);  // the first reading of a pin switches its pull-up off
  gpio_pull_up(pin);
  delayMicroseconds(100);  // a reading takes 2 us, too short for the pin to rise
  const int counts = analogRead(pin);
  gpio_disable_pulls(pin);
  return counts;
}

inline void idle() { delayMicroseconds(500); }

}  // namespace platform

#elif defined(ARDUINO_ARCH_ESP32)

#include <driver/gpio.h>
#include <esp_log.h>
#include <esp_system.h>
#include <esp_timer.h>

namespace platform {

// Core 3 ignores a digitalWrite that comes before pinMode.
inline void drive(uint8_t pin, bool high) {
  gpio_set_level(gpio_num_t(pin), high);
  pinMode(pin, OUTPUT);
}

// A restart leaves the pins as they were, and the pulses running.
inline void stopPulsesAndRestart(void*) {
  if (kOutputEnablePin != kNoPin) gpio_set_level(gpio_num_t(kOutputEnablePin), HIGH);
  for (int n = 0; n < kServoPinCount; n++) pinMatrixOutDetach(kServoPins[n], false, false);
  esp_restart();
}

// A timer, whose task outranks the loop's. Core 2's own watchdog counts whole seconds.
inline esp_timer_handle_t& watchdog() {
  static esp_timer_handle_t timer;
  return timer;
}

inline void feedWatchdog() {
  esp_timer_stop(watchdog());
  esp_timer_start_once(watchdog(), 120000);
}

inline void startWatchdog() {
  esp_timer_create_args_t settings = {};
  settings.callback = stopPulsesAndRestart;
  esp_timer_create(&settings, &watchdog());
  feedWatchdog();
}

inline void startI2c() {
  esp_log_level_set("*", ESP_LOG_NONE);  // or each absent chip is reported, slowly, on our port
  Wire.begin(int(kSdaPin), int(kSclPin));
  Wire.setTimeOut(4);
}

// Before core 3.2, a transfer on such a bus waits a second, whatever the limit.
inline bool isI2cHeld() {
  return !gpio_get_level(gpio_num_t(kSdaPin)) || !gpio_get_level(gpio_num_t(kSclPin));
}

// The robot file's word is taken, since the pins that suit a battery best have no pull-up.
inline bool hasDivider(uint8_t pin) { return pin != kNoPin; }

// The raw counts are not calibrated.
inline int readAnalog(uint8_t pin) {
  return (analogReadMilliVolts(pin) * kAnalogFullScale + 1650) / 3300;
}

// At 50 Hz and 12 bits, a count is that of a PCA9685.
#if ESP_ARDUINO_VERSION_MAJOR >= 3
inline bool attachServoPin(uint8_t channel) { return ledcAttach(kServoPins[channel], 50, 12); }

inline void writeServoPin(uint8_t channel, uint16_t counts) {
  ledcWrite(kServoPins[channel], counts);
}
#else
inline bool attachServoPin(uint8_t channel) {
  if (!ledcSetup(channel, 50, 12)) return false;
  ledcAttachPin(kServoPins[channel], channel);
  return true;
}

inline void writeServoPin(uint8_t channel, uint16_t counts) { ledcWrite(channel, counts); }
#endif

// Leaves them with no pulse, and says whether all work. A pin can be attached only once.
inline bool startServoPins() {
  static int attached = 0;
  while (attached < kServoPinCount) {
    drive(kServoPins[attached], LOW);  // where the watchdog will leave it
    if (!attachServoPin(attached)) break;
    attached++;
  }
  for (int n = 0; n < attached; n++) writeServoPin(n, 0);
  return attached == kServoPinCount;
}

inline void idle() { delay(1); }

}  // namespace platform

#endif
