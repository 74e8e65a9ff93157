// The messages of docs/protocol.md. robotrl/hal/bridge/protocol.py is the host's copy.
#pragma once

#include <stdint.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "structs are sent as they lie in memory");

const uint8_t kProtocolVersion = 1;
const uint8_t kChannelsPerChip = 16;
const uint8_t kChips = 2;
const uint8_t kChannels = kChips * kChannelsPerChip;
const uint16_t kMinPulseUs = 400;
const uint16_t kMaxPulseUs = 2750;
const uint16_t kMinSpanUs = 5;
const uint16_t kMinSlewUsPerS = 200;
const uint16_t kMaxSlewUsPerS = 16000;
const uint16_t kQuietMs = 240;
const uint8_t kAnswerBit = 0x80;
const uint8_t kWantsPower = 0x01;  // in HELLO's payload
const uint8_t kOldestMs = 255;

enum Kind : uint8_t {
  kHello = 0x01,
  kLimits = 0x02,
  kArm = 0x03,
  kPose = 0x04,
  kPoll = 0x05,
  kRelax = 0x06,
  kMount = 0x07,
  kStagger = 0x08,
  kInfo = 0x81,
  kStatus = 0x82,
};

enum class State : uint8_t { kFresh, kLimp, kArmed, kSinking, kStopped, kFault };

enum class Result : uint8_t { kDone, kStale, kMalformed, kWrongState, kNoOutput };

enum Feature : uint8_t {
  kFirstChip = 0x01,
  kSecondChip = 0x02,
  kImu = 0x04,
  kBattery = 0x08,
  kRange = 0x10,
  kUnknownImu = 0x20,
};

enum class MeterChip : uint8_t { kNone, kIna219, kIna226, kUnknown, kClash };

struct __attribute__((packed)) Info {
  char magic[4];
  uint8_t version;
  uint8_t features;
  uint8_t imu_identity;
  MeterChip meter;
  uint8_t meter_address;
  uint32_t channels;  // sent only if the servos are on the board's own pins
};

// The IMU's axes that point forward, left and up: 1, 2 and 3 are x, y and z, and may be negated.
struct __attribute__((packed)) Mounting {
  int8_t axes[3];
};

const Mounting kFlat = {{1, 2, 3}};

struct __attribute__((packed)) Limits {
  uint8_t channel;
  uint16_t min_us;
  uint16_t max_us;
  uint16_t rest_us;
  uint16_t slew_us_s;
};

struct __attribute__((packed)) Attitude {
  int16_t roll_cdeg;
  int16_t pitch_cdeg;
  int16_t heading_cdeg;
  int16_t yaw_rate_ddeg_s;
};

struct __attribute__((packed)) Power {
  int32_t shunt_uv;
  uint16_t bus_mv;
  uint8_t age_ms;  // stops at kOldestMs
  bool overloaded;
};

struct __attribute__((packed)) Status {
  Result result;
  State state;
  uint8_t features;
  uint32_t clock_ms;
  Attitude attitude;
  uint16_t battery_mv;
  uint16_t range_mm;
  uint8_t pings;
  uint8_t rejected;
  Power power;  // sent only if there is a sensor, and the host wants it
};
