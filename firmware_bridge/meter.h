// An optional INA219 or INA226 across a shunt in the servos' supply.
#pragma once

#include "protocol.h"

class Meter {
 public:
  void detect();
  // Reads two registers or writes three, at most.
  void service(uint32_t now_ms);

  bool present() const { return chip_ == MeterChip::kIna219 || chip_ == MeterChip::kIna226; }
  MeterChip chip() const { return chip_; }
  uint8_t address() const { return address_; }
  Power power(uint32_t now_ms) const;

 private:
  void configure();
  bool sample();
  void publish(uint32_t now_ms);
  bool ina226() const { return chip_ == MeterChip::kIna226; }

  MeterChip chip_ = MeterChip::kNone;
  uint8_t address_ = 0;
  bool configured_ = false;
  uint8_t samples_ = 0, wait_ms_ = 0;
  uint8_t doubtful_readings_ = 0;  // still to come, after an overload
  int32_t shunt_sum_ = 0, shunt_uv_ = 0;
  uint32_t bus_sum_ = 0;
  uint16_t bus_mv_ = 0;
  uint32_t tried_ms_ = 0, published_ms_ = 0;
};
