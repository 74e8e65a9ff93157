// Walks the gait in gait.h with no computer attached. It needs no libraries but Arduino's own.
//
// The robot starts limp. Put it down crouched and press the button: it stands, ramps up, walks,
// ramps down, crouches and goes limp. A second press ends the walk early. It senses neither a
// fall, an edge nor a flat battery, so stay within reach.
//
// The LED is lit while the servos are powered. If it blinks, the serial monitor says why.

#ifndef ARDUINO_ARCH_AVR
#error "This sketch relies on the watchdog and the I2C time limit of an Uno, Nano or Mega."
#elif defined(USBCON)
// They reset for an upload by the watchdog, which this sketch keeps feeding.
#error "A Leonardo, Micro or other ATmega32U4 board cannot run this. Use an Uno, Nano or Mega."
#endif

#include <Wire.h>
#include <avr/sleep.h>
#include <avr/wdt.h>

#include "gait.h"

const uint16_t kCycles = GAIT_CYCLES;  // between the ramps; raise it for a longer walk
const uint8_t kButtonPin = 8;          // the button's other side goes to GND
const uint8_t kOutputEnablePin = 7;    // to OE of every PCA9685, with 1 kohm to 5 V
const uint32_t kBaud = 115200;

// As in the trials that tuned the gait.
const uint8_t kTickMs = 20;
const float kTickS = kTickMs / 1000.0f;
const float kRampInS = 0.8f, kRampOutS = 0.5f, kSettleS = 0.3f;
const float kGentleDegS = 69;

const uint8_t kFirstChip = 0x40, kChannelsPerChip = 16;
const uint8_t kMode1 = 0x00, kMode2 = 0x01, kFirstChannel = 0x06;
const uint8_t kAllChannels = 0xFA, kPrescale = 0xFE;
const uint8_t kSleep = 0x10, kAutoIncrement = 0x20, kTotemPole = 0x04;
const uint8_t kPrescale50Hz = 121;
const uint16_t kFullOff = 0x1000;
const float kUsPerCount = (kPrescale50Hz + 1) / 25.0f;
const uint8_t kTries = 3;  // servo noise may spoil a transfer now and then

const uint8_t kDebounceTicks = 3;

static uint32_t tick_ms;
static bool pressed;  // since it was last cleared
static bool faulty;   // no pulse is sent while this is set

static void fail(const __FlashStringHelper* why) {
  digitalWrite(kOutputEnablePin, HIGH);
  if (!faulty) Serial.println(why);
  faulty = true;
}

static void send(uint8_t chip, uint8_t first, const uint8_t* data, uint8_t length) {
  wdt_reset();
  for (uint8_t tried = 0; tried < kTries; tried++) {
    Wire.beginTransmission(kFirstChip + chip);
    Wire.write(first);
    Wire.write(data, length);
    if (Wire.endTransmission() == 0) return;
  }
  fail(F("A PCA9685 does not answer. Check its wiring, then press the button."));
}

static void setRegister(uint8_t chip, uint8_t address, uint8_t value) {
  send(chip, address, &value, 1);
}

static void setCounts(uint8_t chip, uint8_t first, uint16_t counts) {
  const uint8_t on_and_off[] = {0, 0, lowByte(counts), highByte(counts)};
  send(chip, first, on_and_off, sizeof on_and_off);
}

static bool usesChip(uint8_t chip) {
  for (const GaitJoint& joint : gait_joints) {
    if (joint.channel / kChannelsPerChip == chip) return true;
  }
  return false;
}

// A PCA9685 keeps its pulses when the Arduino resets, and forgets its settings when it loses power.
static void goLimp() {
  digitalWrite(kOutputEnablePin, HIGH);
  digitalWrite(LED_BUILTIN, LOW);
  for (uint8_t chip = 0; chip < 2; chip++) {
    if (!usesChip(chip)) continue;
    setRegister(chip, kMode1, kSleep | kAutoIncrement);
    setCounts(chip, kAllChannels, kFullOff);
    setRegister(chip, kPrescale, kPrescale50Hz);
    setRegister(chip, kMode2, kTotemPole);
    setRegister(chip, kMode1, kAutoIncrement);
  }
}

// Every pulse is made here, so none escapes the limits or the calibration.
static void moveJoint(const GaitJoint& joint, float angle_deg) {
  if (faulty) return;
  const float safe_deg = constrain(angle_deg, joint.min_deg, joint.max_deg);
  const float pulse_us = joint.zero_us + joint.us_per_deg * safe_deg;
  const uint8_t first = kFirstChannel + 4 * (joint.channel % kChannelsPerChip);
  setCounts(joint.channel / kChannelsPerChip, first, lround(pulse_us / kUsPerCount));
}

// Only a change counts, so a button that is held or shorted at power-up starts nothing.
static void readButton() {
  static bool was_down = true;
  static uint8_t changed_ticks = 0;
  const bool is_down = digitalRead(kButtonPin) == LOW;
  changed_ticks = is_down == was_down ? 0 : changed_ticks + 1;
  if (changed_ticks < kDebounceTicks) return;
  changed_ticks = 0;
  was_down = is_down;
  pressed |= is_down;
}

static void awaitTick() {
  wdt_reset();
  if (millis() - tick_ms > 2 * kTickMs) tick_ms = millis();  // never hurry to catch up
  while (millis() - tick_ms < kTickMs) sleep_mode();
  tick_ms += kTickMs;
  readButton();
}

static void hold(float seconds) {
  for (float time_s = 0; time_s < seconds; time_s += kTickS) awaitTick();
}

static float ease(float part) { return 0.5f - 0.5f * cos(PI * constrain(part, 0, 1)); }

static void changePosture(bool rising) {
  float furthest_deg = 0;
  for (const GaitJoint& joint : gait_joints) {
    furthest_deg = max(furthest_deg, fabs(joint.centre_deg - joint.rest_deg));
  }
  const uint16_t ticks = ceil(furthest_deg / kGentleDegS / kTickS);
  for (uint16_t tick = 1; tick <= ticks && !faulty; tick++) {
    const float risen = ease(float(rising ? tick : ticks - tick) / ticks);
    awaitTick();
    for (const GaitJoint& joint : gait_joints) {
      moveJoint(joint, joint.rest_deg + risen * (joint.centre_deg - joint.rest_deg));
    }
  }
  hold(kSettleS);
}

static float tableDeg(uint32_t frame, uint8_t joint) {
  return int16_t(pgm_read_word(&gait_angles[frame % GAIT_FRAMES][joint])) /
         float(GAIT_STEPS_PER_DEG);
}

// `share` scales the stride about the centre pose.
static void step(float time_s, float share) {
  const float frames = time_s / GAIT_PERIOD_S * GAIT_FRAMES;
  const uint32_t frame = frames;
  for (uint8_t n = 0; n < GAIT_JOINTS; n++) {
    const float from_deg = tableDeg(frame, n);
    const float angle_deg = from_deg + (frames - frame) * (tableDeg(frame + 1, n) - from_deg);
    const GaitJoint& joint = gait_joints[n];
    moveJoint(joint, joint.centre_deg + share * (angle_deg - joint.centre_deg));
  }
}

static void walk() {
  float steady_end_s = kRampInS + kCycles * GAIT_PERIOD_S;
  float time_s = 0;
  for (uint32_t tick = 1; time_s < steady_end_s + kRampOutS && !faulty; tick++) {
    awaitTick();
    if (pressed) steady_end_s = min(steady_end_s, time_s);
    time_s = tick * kTickS;
    const float ramp_in = ease(min(time_s, steady_end_s) / kRampInS);
    step(time_s, ramp_in * ease(1 - (time_s - steady_end_s) / kRampOutS));
  }
}

// Each servo jumps to its rest angle. Taking them in turn spreads the surge of current.
static void powerUp() {
  if (faulty) return;
  digitalWrite(kOutputEnablePin, LOW);
  digitalWrite(LED_BUILTIN, HIGH);
  for (const GaitJoint& joint : gait_joints) {
    awaitTick();
    moveJoint(joint, joint.rest_deg);
  }
  hold(kSettleS);
}

static void checkFitness() {
  faulty = false;
  if (!GAIT_CALIBRATED) {
    fail(F("Not calibrated. Run `robotrl calibrate`, then export the gait again."));
  }
  goLimp();
}

void setup() {
  wdt_enable(WDTO_120MS);
  set_sleep_mode(SLEEP_MODE_IDLE);
  digitalWrite(kOutputEnablePin, HIGH);
  pinMode(kOutputEnablePin, OUTPUT);
  pinMode(LED_BUILTIN, OUTPUT);
  pinMode(kButtonPin, INPUT_PULLUP);
  Serial.begin(kBaud);
  Wire.begin();
  Wire.setClock(400000);
  Wire.setWireTimeout(2000, true);
  checkFitness();
  if (!faulty) Serial.println(F("Ready. Press the button to walk."));
}

void loop() {
  awaitTick();
  digitalWrite(LED_BUILTIN, faulty && millis() & 256);
  if (!pressed) return;
  pressed = false;
  checkFitness();
  powerUp();
  changePosture(true);
  walk();
  changePosture(false);
  goLimp();
  pressed = false;
}
