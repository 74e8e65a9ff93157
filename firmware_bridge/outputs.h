// One or two PCA9685 boards at 50 Hz, and their output-enable pin. Or an ESP32's own pins.
#pragma once

#include "protocol.h"

class Outputs {
 public:
  // Finds the chips and stops their pulses, which outlive a reset of this board.
  void detect();
  // A count of 0 is no pulse. It reaches the chip in a later `service`.
  void set(uint8_t channel, uint16_t counts);
  // Makes at most one I2C transfer, and says whether it did.
  bool service(uint32_t now_ms);

  bool hasChip(uint8_t chip) const { return present_[chip]; }
  uint32_t channels() const;
  // A chip stopped answering or lost its settings. Lasts until the next `detect`.
  bool lost() const { return lost_; }

 private:
  bool checkSettings(uint8_t chip);
  bool writeNextChange();
  void writePins(uint32_t now_ms);
  void tally(uint8_t chip, bool succeeded);

  uint16_t counts_[kChannels] = {};
  bool changed_[kChannels] = {};
  bool any_changed_ = false;
  bool present_[kChips] = {};
  uint8_t failures_[kChips] = {};  // in a row
  bool lost_ = false;
  uint8_t next_channel_ = 0, next_chip_ = 0;
  uint32_t checked_ms_ = 0;
};
