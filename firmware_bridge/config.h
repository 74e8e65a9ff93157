// The boards that can run this, and what you may need to change for your wiring.
#pragma once

#include <Arduino.h>

const uint32_t kBaud = 115200;  // `baud` in the robot file

const uint8_t kNoPin = 255;

#if !defined(ARDUINO_ARCH_ESP32)
const uint8_t kSdaPin = SDA, kSclPin = SCL;  // only an ESP32 can move these
const uint8_t kServoPinCount = 0;            // or do without a PCA9685

const uint8_t kOutputEnablePin = 7;  // to OE of every PCA9685, with 1 kohm to their VCC
const uint8_t kEchoPin = 2;          // HC-SR04; must be able to interrupt
const uint8_t kBatteryPin = A0;      // GP26 on a Pico
#endif

// kBatteryFullScaleMv is the battery voltage that would read full scale: the board's supply times
// the divider's ratio, here of the common 30 kohm / 7.5 kohm module. Leave it as it is. If the
// reading is off, set battery.reading_scale in the robot file, which exported sketches follow too.
#if defined(ARDUINO_ARCH_AVR)

const uint8_t kTriggerPin = 4;  // HC-SR04
const uint32_t kBatteryFullScaleMv = 25000;

#if defined(USBCON)
// Their SDA is the echo pin, and they reset for an upload by the watchdog, which we keep feeding.
#error "A Leonardo, Micro or other ATmega32U4 board cannot run this. Use an Uno, Nano, Mega or Pico."
#elif RAMEND - RAMSTART + 1 < 2048
#error "A board with under 2 KB of RAM cannot run this. Use an Uno, Nano, Mega or Pico."
#elif F_CPU < 16000000
// At 8 MHz the nearest rate to 115200 baud is 3.5% off, more than a UART tolerates.
#error "A board slower than 16 MHz cannot run this. Use an Uno, Nano, Mega or Pico."
#endif

#elif defined(ARDUINO_ARCH_RP2040) && !defined(ARDUINO_ARCH_MBED)

// Every pin is for 3.3 V, and 5 V damages it.
const uint8_t kTriggerPin = 3;  // HC-SR04
const uint32_t kBatteryFullScaleMv = 16500;

#if !defined(PICO_RP2040)
#error "This is not ported to the RP2350 of a Pico 2. Use an Uno, Nano, Mega or the first Pico."
#endif

#elif defined(ARDUINO_ARCH_ESP32)

// Every pin is for 3.3 V, and 5 V damages it.
const uint32_t kBatteryFullScaleMv = 16500;

#if ESP_ARDUINO_VERSION_MAJOR < 2
#error "This needs version 2 or 3 of Espressif's esp32 core. Update it in the Boards Manager."
#elif defined(BOARD_HAS_PIN_REMAP)
#error "The robot file's pins are GPIO numbers. In Tools, set Pin Numbering to go by GPIO number."
#elif __has_include("esp32_pins.h")
#include "esp32_pins.h"
#else
#error "Give your ESP32's pins under esp32 in the robot file. Then write this again, with --robot."
#endif

#elif defined(ARDUINO_ARCH_MBED)
// Its Wire has no time limit to set, so a jammed bus would hold up the loop.
#error "Arduino's Mbed core cannot run this. For a Pico, install Earle Philhower's arduino-pico."
#else
#error "This board cannot run this until platform.h has its watchdog and I2C time limit."
#endif

constexpr bool isSpare(uint8_t pin) { return pin != kSdaPin && pin != kSclPin; }

static_assert(isSpare(kOutputEnablePin) && isSpare(kEchoPin) && isSpare(kTriggerPin) &&
                  isSpare(kBatteryPin),
              "A pin in config.h is this board's SDA or SCL. Choose another there.");
