// What a sketch sees of Espressif's Arduino core, versions 2 and 3, after the core's own source.
// It stands in for Arduino.h, Wire.h and the ESP-IDF's headers. chip.cpp is what lies behind it.
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#include <algorithm>

using std::max;  // not macros, so both arguments need one type
using std::min;

#define LOW 0x0
#define HIGH 0x1
#define INPUT 0x01
#define OUTPUT 0x03
#define INPUT_PULLUP 0x05
#define CHANGE 0x03
#define DEG_TO_RAD (M_PI / 180)
#define PSTR(text) (text)
#define pgm_read_byte(address) (*reinterpret_cast<const unsigned char*>(address))
#define lowByte(value) uint8_t(value)
#define highByte(value) uint8_t((value) >> 8)
#define word(high, low) uint16_t((high) << 8 | (low))
#define digitalPinToInterrupt(pin) (pin)
// A plain module has no LED_BUILTIN, and its SDA, SCL and A0 are not ours to assume.

uint32_t millis();
uint32_t micros();
void delay(uint32_t ms);
void delayMicroseconds(uint32_t us);
void pinMode(uint8_t pin, uint8_t mode);
void digitalWrite(uint8_t pin, uint8_t level);
int digitalRead(uint8_t pin);
void attachInterrupt(uint8_t pin, void (*handler)(), int mode);
uint32_t analogReadMilliVolts(uint8_t pin);
void pinMatrixOutDetach(uint8_t pin, bool invert, bool invert_enable);

#if ESP_ARDUINO_VERSION_MAJOR != 2
bool ledcAttach(uint8_t pin, uint32_t hz, uint8_t bits);
#endif
#if ESP_ARDUINO_VERSION_MAJOR != 3
uint32_t ledcSetup(uint8_t channel, uint32_t hz, uint8_t bits);
void ledcAttachPin(uint8_t pin, uint8_t channel);
#endif
bool ledcWrite(uint8_t channel_on_core_2_or_pin_on_3, uint32_t duty);

struct HardwareSerial {
  void begin(unsigned long baud);
  int available();
  int availableForWrite();
  int read();
  size_t write(const uint8_t* data, size_t length);
  size_t write(uint8_t byte) { return write(&byte, 1); }
};
extern HardwareSerial Serial;

struct TwoWire {
  bool begin(int sda = -1, int scl = -1, uint32_t hz = 0);
  void end();
  void setClock(uint32_t hz);
  void setTimeOut(uint16_t ms);
  void setTimeout(unsigned long) {}  // Stream's, which limits no transfer
  void beginTransmission(uint8_t address);
  size_t write(const uint8_t* data, size_t length);
  size_t write(uint8_t byte) { return write(&byte, 1); }
  uint8_t endTransmission();
  size_t requestFrom(uint8_t address, size_t length);
  int read();
};
extern TwoWire Wire;

enum gpio_num_t : int {};
int gpio_set_level(gpio_num_t pin, uint32_t level);
int gpio_get_level(gpio_num_t pin);

enum esp_log_level_t { ESP_LOG_NONE, ESP_LOG_ERROR };
void esp_log_level_set(const char* tag, esp_log_level_t level);

[[noreturn]] void esp_restart();

typedef struct esp_timer* esp_timer_handle_t;
struct esp_timer_create_args_t {
  void (*callback)(void*);
  void* arg;
};
int esp_timer_create(const esp_timer_create_args_t* settings, esp_timer_handle_t* timer);
int esp_timer_start_once(esp_timer_handle_t timer, uint64_t after_us);
int esp_timer_stop(esp_timer_handle_t timer);

// Not the core's: how a test tells chip.cpp what it built, and what is on each pin. -1 is nothing.
struct ModelledBoard {
  void (*setup)();
  void (*loop)();
  int core, is_original_chip;
  int sda, scl, output_enable, trigger, echo, battery, button, led;
  int servo_count, servos[16];
};
