#include "imu.h"

#include <Arduino.h>

#include "i2c.h"

static const uint8_t kAddresses[] = {0x68, 0x69};  // with AD0 low, and high
static const uint8_t kFilterAndRanges = 0x1A, kFirstReading = 0x3B, kPower = 0x6B, kWhoAmI = 0x75;
static const uint8_t kWakeOnGyroClock = 0x01;
// 44 Hz filter, 500 deg/s, 4 g, and the same filter for the accelerometers of later chips.
static const uint8_t kSettings[] = {0x03, 0x08, 0x08, 0x03};
static const float kGPerCount = 1 / 8192.0f;
static const float kRadSPerCount = DEG_TO_RAD / 65.5f;

static const uint8_t kSampleEveryMs = 10;
static const uint8_t kGoneAfterMs = 150;  // more than it takes to wake

// WHO_AM_I of the chips whose registers and scales agree here, by InvenSense's Linux driver.
// Modules sold as MPU-6050 carry several of them.
static const uint8_t kMpu6050 = 0x68;
static const uint8_t kKnown[] = {
    kMpu6050, 0x70, 0x71, 0x73, 0x74, 0x78,  // MPU-6500, 9250, 9255, 6515, 6880
    0x11,     0x12, 0x98, 0xA6, 0xAE, 0xAF,  // ICM-20600, 20602, 20689, 20609, 20608D, 20608
    0x72,                                    // a common copy, of no known maker
};

static int16_t reading(const uint8_t* bytes, uint8_t index) {
  return word(bytes[2 * index], bytes[2 * index + 1]);
}

bool Imu::find() {
  unknown_ = false;
  identity_ = 0;
  for (const uint8_t address : kAddresses) {
    uint8_t identity;
    if (!i2c::read(address, kWhoAmI, &identity, 1)) continue;
    address_ = address;
    identity_ = identity;
    unknown_ = !memchr(kKnown, identity, sizeof kKnown);
    if (!unknown_) return true;
  }
  return false;
}

void Imu::detect() {
  const bool was_present = present_;
  present_ = find() && i2c::write(address_, kPower, kWakeOnGyroClock) &&
             i2c::write(address_, kFilterAndRanges, kSettings,
                        sizeof kSettings - (identity_ == kMpu6050));
  if (!was_present) filter_ = AttitudeFilter();
  sampled_ms_ = millis();
}

void Imu::service(uint32_t now_ms, bool limp, const Mounting& mounting) {
  if (!present_ || now_ms - tried_ms_ < kSampleEveryMs) return;
  tried_ms_ = now_ms;
  uint8_t bytes[14];  // three accelerations, the temperature, three rates
  // One that lost power for a moment comes back asleep, and reads all zeros.
  if (!i2c::read(address_, kFirstReading, bytes, sizeof bytes) ||
      !(reading(bytes, 0) | reading(bytes, 1) | reading(bytes, 2))) {
    present_ = now_ms - sampled_ms_ < kGoneAfterMs;
    return;
  }
  float accel_g[3], gyro_rad_s[3];
  for (uint8_t i = 0; i < 3; i++) {
    accel_g[i] = reading(bytes, i) * kGPerCount;
    gyro_rad_s[i] = reading(bytes, 4 + i) * kRadSPerCount;
  }
  filter_.update(accel_g, gyro_rad_s, (now_ms - sampled_ms_) / 1000.0f, limp, mounting);
  sampled_ms_ = now_ms;
}
