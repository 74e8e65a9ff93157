// All that is particular to one family of chips. A port adds its own branch here.
#pragma once

#include <Arduino.h>
#include <Wire.h>

#if defined(USBCON) && defined(ARDUINO_ARCH_AVR)
// Their SDA is the echo pin, and they reset for an upload by the watchdog, which we keep feeding.
#error "A Leonardo, Micro or other ATmega32U4 board cannot run this. Use an Uno, Nano or Mega."
#elif defined(ARDUINO_ARCH_AVR)

#include <avr/sleep.h>
#include <avr/wdt.h>

namespace platform {

const int kAdcFullScale = 1023;

inline void startWatchdog() { wdt_enable(WDTO_120MS); }

inline void feedWatchdog() { wdt_reset(); }

inline void limitI2cWaits() { Wire.setWireTimeout(2000, true); }

// Until the next interrupt, which is never more than a millisecond away.
inline void idle() {
  set_sleep_mode(SLEEP_MODE_IDLE);
  sleep_mode();
}

}  // namespace platform

#else
#error "Add this board's watchdog and I2C time limit to platform.h: it is not safe without them."
#endif
