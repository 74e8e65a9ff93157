// Registers and scales are from TI's data sheets, SBOS448 (INA219) and SBOS547 (INA226).

#include "meter.h"

#include <Arduino.h>

#include "i2c.h"

static const uint8_t kAddresses[] = {0x44, 0x45};  // with A1 high, and A0 too
static const uint8_t kPca9685Addresses[] = {0x40, 0x41};
static const uint8_t kConfig = 0x00, kShunt = 0x01, kBus = 0x02, kCurrent = 0x04;
static const uint8_t kAlerts = 0x06, kAlertLimit = 0x07, kMaker = 0xFE, kDie = 0xFF;  // INA226
static const uint16_t kTexasInstruments = 0x5449, kIna226Die = 0x226, kIna219AtReset = 0x399F;

// Each chip averages for a little longer than we take between samples, and looks away from the
// shunt only briefly, so that no pulse of current falls in a gap.
static const uint16_t kIna219Config = 0x38DF;  // 320 mV; 8 samples of shunt, 148 us of bus: 4.4 ms
static const uint16_t kIna226Config = 0x4407;  // 16 times 140 us of shunt and 140 of bus: 4.5 ms
static const uint8_t kSampleEveryMs = 4;
static const uint8_t kSamples = 5;  // to a reading, which so spans one period of the servos' pulses
static const uint8_t kBusSamples = 3;
static const uint8_t kRetryMs = 20;  // also time for a first conversion

// An average hides a clipped peak. An INA226 checks each conversion against its alert limit.
// An INA219 cannot, so half of its range is kept in hand.
static const uint16_t kLatchShuntOverLimit = 0x8001, kAlerted = 0x0010;
static const int16_t kIna226Limit = 32000, kIna219Limit = 16000;  // 80 mV and 160 mV
static const uint8_t kDoubtfulReadings = 100;  // a whole stride, or only its troughs would count

static bool readWord(uint8_t address, uint8_t number, uint16_t& value) {
  uint8_t bytes[2];
  if (!i2c::read(address, number, bytes, sizeof bytes)) return false;
  value = word(bytes[0], bytes[1]);
  return true;
}

static bool writeWord(uint8_t address, uint8_t number, uint16_t value) {
  const uint8_t bytes[] = {highByte(value), lowByte(value)};
  return i2c::write(address, number, bytes, sizeof bytes);
}

// Writes nothing, as it may be anybody's chip. An INA219 has no name, only its settings.
static MeterChip identify(uint8_t address) {
  uint16_t config, maker, die;
  if (!readWord(address, kConfig, config)) return MeterChip::kNone;
  if (config == kIna219AtReset || config == kIna219Config) return MeterChip::kIna219;
  const bool named = readWord(address, kMaker, maker) && maker == kTexasInstruments &&
                     readWord(address, kDie, die) && die >> 4 == kIna226Die;
  return named ? MeterChip::kIna226 : MeterChip::kUnknown;
}

// A PCA9685 keeps an unused subaddress in this register. A sensor has a read-only zero there, and
// when both answer, zeros win.
static bool clashes(uint8_t address) {
  const uint8_t kSubaddress = 0xE8;
  uint8_t kept;
  return i2c::write(address, kCurrent, kSubaddress) && i2c::read(address, kCurrent, &kept, 1) &&
         kept != kSubaddress;
}

void Meter::detect() {
  *this = Meter();
  published_ms_ = millis() - kOldestMs;
  for (const uint8_t address : kAddresses) {
    const MeterChip chip = identify(address);
    if (chip == MeterChip::kNone) continue;
    chip_ = chip;
    address_ = address;
    if (present()) return;
  }
  for (const uint8_t address : kPca9685Addresses) {
    if (!clashes(address)) continue;
    chip_ = MeterChip::kClash;
    address_ = address;
  }
}

void Meter::service(uint32_t now_ms) {
  if (!present() || now_ms - tried_ms_ < wait_ms_) return;
  tried_ms_ = now_ms;
  wait_ms_ = kRetryMs;
  if (!configured_) return configure();
  configured_ = sample();
  if (configured_) wait_ms_ = kSampleEveryMs;
  if (configured_ && ++samples_ == kSamples) publish(now_ms);
}

Power Meter::power(uint32_t now_ms) const {
  const uint32_t age_ms = now_ms - published_ms_;
  return {shunt_uv_, bus_mv_, uint8_t(min(age_ms, uint32_t(kOldestMs))), doubtful_readings_ > 0};
}

void Meter::configure() {
  samples_ = shunt_sum_ = bus_sum_ = 0;
  configured_ = writeWord(address_, kConfig, ina226() ? kIna226Config : kIna219Config) &&
                (!ina226() || (writeWord(address_, kAlertLimit, kIna226Limit) &&
                               writeWord(address_, kAlerts, kLatchShuntOverLimit)));
}

// False if the chip did not answer, or has lost its settings to a dip in its supply.
bool Meter::sample() {
  uint16_t value;
  if (!readWord(address_, kShunt, value)) return false;
  const int16_t shunt = value;
  shunt_sum_ += shunt;
  if (!ina226() && shunt > kIna219Limit) doubtful_readings_ = kDoubtfulReadings;
  if (samples_ < kBusSamples) {
    if (!readWord(address_, kBus, value)) return false;
    bus_sum_ += value;
    return true;
  }
  if (samples_ < kSamples - 1 || !ina226()) {
    return readWord(address_, kConfig, value) &&
           value == (ina226() ? kIna226Config : kIna219Config);
  }
  if (!readWord(address_, kAlerts, value)) return false;
  if (value & kAlerted) doubtful_readings_ = kDoubtfulReadings;
  return (value & kLatchShuntOverLimit) == kLatchShuntOverLimit;
}

// Counts are 2.5 uV and 1.25 mV on an INA226; 10 uV, and 4 mV above three flags, on an INA219.
void Meter::publish(uint32_t now_ms) {
  static_assert(kSamples == 5, "the shunt's scales include the division by it");
  const uint16_t bus = bus_sum_ / kBusSamples;
  shunt_uv_ = ina226() ? shunt_sum_ / 2 : shunt_sum_ * 2;
  bus_mv_ = ina226() ? bus + bus / 4 : bus / 8 * 4;
  published_ms_ = now_ms;
  samples_ = shunt_sum_ = bus_sum_ = 0;
  if (doubtful_readings_) doubtful_readings_--;
}
