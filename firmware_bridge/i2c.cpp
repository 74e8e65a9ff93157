#include "i2c.h"

#include "platform.h"

namespace i2c {

// A device that was being read when this board reset holds SDA low until it has finished its byte.
static void freeBus() {
  for (uint8_t clock = 0; clock < 9; clock++) {
    platform::drive(kSclPin, LOW);
    delayMicroseconds(5);
    pinMode(kSclPin, INPUT_PULLUP);
    delayMicroseconds(5);
  }
}

void begin() {
  Wire.end();
  freeBus();
  platform::startI2c();
  Wire.setClock(400000);
}

bool write(uint8_t address, uint8_t first, const uint8_t* data, uint8_t length) {
  if (platform::isI2cHeld()) return false;
  Wire.beginTransmission(address);
  Wire.write(first);
  Wire.write(data, length);
  return Wire.endTransmission() == 0;
}

bool write(uint8_t address, uint8_t first, uint8_t value) {
  return write(address, first, &value, 1);
}

bool read(uint8_t address, uint8_t first, uint8_t* data, uint8_t length) {
  if (!write(address, first, data, 0) || Wire.requestFrom(address, length) != length) return false;
  for (uint8_t i = 0; i < length; i++) data[i] = Wire.read();
  return true;
}

}  // namespace i2c
