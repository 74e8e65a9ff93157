#include "outputs.h"

#include "i2c.h"
#include "platform.h"

static const uint8_t kFirstAddress = 0x40;
static const uint8_t kMode1 = 0x00, kMode2 = 0x01, kFirstChannel = 0x06;
static const uint8_t kAllChannels = 0xFA, kPrescale = 0xFE;
static const uint8_t kSleep = 0x10, kAutoIncrement = 0x20, kRestart = 0x80;  // in MODE1
static const uint8_t kTotemPole = 0x04;                                      // in MODE2
static const uint8_t kPrescale50Hz = 121, kPeriodMs = 20;
static const uint16_t kFullOff = 0x1000;

static const uint8_t kCheckEveryMs = 20;
static const uint8_t kMostFailures = 3;  // servo noise may spoil a transfer now and then

static bool writePulse(uint8_t chip, uint8_t first, uint16_t counts) {
  const uint16_t off = counts ? counts : kFullOff;
  const uint8_t on_and_off[] = {0, 0, lowByte(off), highByte(off)};
  return i2c::write(kFirstAddress + chip, first, on_and_off, sizeof on_and_off);
}

static bool start(uint8_t chip) {
  const uint8_t address = kFirstAddress + chip;
  return i2c::write(address, kMode1, kSleep | kAutoIncrement) &&
         writePulse(chip, kAllChannels, 0) && i2c::write(address, kPrescale, kPrescale50Hz) &&
         i2c::write(address, kMode2, kTotemPole) && i2c::write(address, kMode1, kAutoIncrement);
}

static void enable(bool enabled) {
  if (kOutputEnablePin != kNoPin) platform::drive(kOutputEnablePin, !enabled);
}

void Outputs::detect() {
  enable(false);
  *this = Outputs();
  if (kServoPinCount) {
    present_[0] = platform::startServoPins();
  } else {
    for (uint8_t chip = 0; chip < kChips; chip++) present_[chip] = start(chip);
  }
}

void Outputs::set(uint8_t channel, uint16_t counts) {
  if (counts == counts_[channel]) return;
  counts_[channel] = counts;
  changed_[channel] = any_changed_ = true;
  // Not before: a chip that `detect` could not reach may still hold old pulses.
  if (counts && !lost_) enable(true);
}

bool Outputs::service(uint32_t now_ms) {
  if (kServoPinCount) {
    writePins(now_ms);
    return false;
  }
  if (now_ms - checked_ms_ < kCheckEveryMs) return writeNextChange();
  checked_ms_ = now_ms;
  next_chip_ = (next_chip_ + 1) % kChips;
  if (present_[next_chip_]) tally(next_chip_, checkSettings(next_chip_));
  return true;
}

uint32_t Outputs::channels() const {
  if (kServoPinCount) return present_[0] ? (1UL << kServoPinCount) - 1 : 0;
  return (present_[0] ? 0x0000FFFFUL : 0) | (present_[1] ? 0xFFFF0000UL : 0);
}

// After a dip in its supply a chip still takes writes, but sleeps and makes no pulses.
bool Outputs::checkSettings(uint8_t chip) {
  uint8_t mode;
  if (!i2c::read(kFirstAddress + chip, kMode1, &mode, 1)) return false;
  if ((mode & ~kRestart) != kAutoIncrement) lost_ = true;
  return true;
}

// A write that fails is tried again, so a chip that comes back is still told to stop.
bool Outputs::writeNextChange() {
  for (uint8_t tried = 0; any_changed_ && tried < kChannels; tried++) {
    const uint8_t channel = next_channel_;
    next_channel_ = (channel + 1) % kChannels;
    if (!changed_[channel]) continue;
    const uint8_t chip = channel / kChannelsPerChip;
    const uint8_t first = kFirstChannel + 4 * (channel % kChannelsPerChip);
    changed_[channel] = !writePulse(chip, first, counts_[channel]);
    tally(chip, !changed_[channel]);
    return true;
  }
  any_changed_ = false;
  return false;
}

// At most once a pulse, since a second write would wait until the first had been used.
void Outputs::writePins(uint32_t now_ms) {
  if (!any_changed_ || now_ms - checked_ms_ < kPeriodMs) return;
  for (int channel = 0; channel < kServoPinCount; channel++) {
    platform::writeServoPin(channel, counts_[channel]);
  }
  any_changed_ = false;
  checked_ms_ = now_ms;
}

void Outputs::tally(uint8_t chip, bool succeeded) {
  failures_[chip] = succeeded ? 0 : failures_[chip] + 1;
  if (failures_[chip] >= kMostFailures) lost_ = true;
  if (lost_) enable(false);
}
