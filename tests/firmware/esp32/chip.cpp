// A model of an ESP32 and its Arduino core, with the same calls for emulator.py as atmega.cpp.
//
// The sketch is a library for this computer, loaded afresh at each boot. Time passes only in its
// calls to the core. A pin that is used though nothing is wired to it ends the run.

#include <dlfcn.h>
#include <unistd.h>

#include <deque>
#include <fstream>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "core.h"

typedef int (*Transfer)(int address_byte, uint8_t* data, int length);
typedef int (*Ping)();

namespace {

const int64_t kNever = INT64_MAX, kBootUs = 300500, kByteUs = 87, kEchoDelayUs = 450;
const int kCyclesPerUs = 16, kUnoEchoPin = 2;  // as emulator.py counts them
const int kTxFifoBytes = 128;
const char kRomSays[] = "ets Jun  8 2016 00:22:57\r\n\r\nrst:0x1 (POWERON_RESET),boot:0x13\r\n";

struct Restart {};

struct Pin {
  int mode = 0, latch = 0;
  int ledc = -1;  // the channel that has taken it over
};

struct Ledc {
  uint32_t hz = 0, bits = 0, duty = 0;
  int64_t used_us = 0;  // when the last duty takes effect
};

// What a restart forgets. It resets only the processor, so the pins and LEDC carry on.
struct Core {
  bool is_set_up = false, is_hung = false, logs = true, has_serial = false;
  std::map<int, int> modes, ledc_of_pin;
  void (*on_echo)() = nullptr;
  esp_timer_create_args_t timer = {};
  int64_t timer_us = kNever;
  int sda = -1, scl = -1, address = 0, i2c_limit_ms = 50, i2c_hz = 100000;
  std::vector<uint8_t> i2c;
};

typedef std::deque<std::pair<int64_t, uint8_t>> Line;  // bytes, and when each has arrived

}  // namespace

struct Chip {
  std::string path;
  Transfer transfer;
  Ping ping;
  void* sketch = nullptr;
  ModelledBoard board;

  Core core;
  std::map<int, Pin> pins;
  std::map<int, Ledc> ledc;
  std::map<int, bool> driven;
  Line to_uart, from_uart;
  int64_t now_us = 0, until_us = 0, booted_us = 0, rise_us = kNever, fall_us = kNever;
  int analog_mv = 0, jammed_clocks = 0;
  bool ever_enabled = false;

  static void queue(Line& line, int64_t from_us, const void* data, size_t length) {
    for (size_t n = 0; n < length; n++) {
      from_us = max(from_us, line.empty() ? 0 : line.back().first) + kByteUs;
      line.emplace_back(from_us, static_cast<const uint8_t*>(data)[n]);
    }
  }

  void boot() {
    if (sketch) dlclose(sketch);
    char copy[] = "/tmp/robotrl-esp32-XXXXXX";  // since each file is loaded only once
    close(mkstemp(copy));
    std::ofstream(copy) << std::ifstream(path).rdbuf();
    sketch = dlopen(copy, RTLD_NOW);
    unlink(copy);
    if (!sketch) throw std::runtime_error(dlerror());
    board = *static_cast<ModelledBoard*>(dlsym(sketch, "modelled_board"));
    core = Core();
    booted_us = now_us + kBootUs;
    queue(from_uart, now_us, kRomSays, strlen(kRomSays));
  }

  void pass(int64_t us) {
    const int64_t end_us = now_us + us;
    for (int64_t next_us; (next_us = min({rise_us, fall_us, core.timer_us})) <= end_us;) {
      now_us = next_us;
      if (next_us == core.timer_us) {
        core.timer_us = kNever;
        core.timer.callback(core.timer.arg);
        continue;
      }
      driven[board.echo] = next_us == rise_us;
      (next_us == rise_us ? rise_us : fall_us) = kNever;
      if (core.on_echo) core.on_echo();
    }
    now_us = max(now_us, end_us);
  }

  void run() {
    while (now_us < until_us) {
      if (now_us < booted_us || core.is_hung) {
        pass(min<int64_t>(until_us - now_us, 100));
      } else if (core.is_set_up) {
        board.loop();
        pass(20);
      } else {
        core.is_set_up = true;
        board.setup();
      }
    }
  }

  Pin& pin(int number) {
    std::vector<int> wired = {board.sda,  board.scl,     board.output_enable, board.trigger,
                              board.echo, board.battery, board.button,        board.led};
    wired.insert(wired.end(), board.servos, board.servos + board.servo_count);
    if (std::count(wired.begin(), wired.end(), number)) return pins[number];
    throw std::runtime_error("nothing is wired to GPIO " + std::to_string(number));
  }

  bool isEnabled() {
    return pins[board.output_enable].mode == OUTPUT && !pins[board.output_enable].latch;
  }

  int unsent() {
    return from_uart.empty() ? 0 : max<int64_t>(from_uart.back().first - now_us, 0) / kByteUs;
  }

  void print(const void* data, size_t length) {
    queue(from_uart, now_us, data, length);
    pass(max(unsent() - kTxFifoBytes, 0) * kByteUs);
  }

  bool exchange(int address_byte) {
    pass(50 + 9000000 / core.i2c_hz * (core.i2c.size() + 1));
    const bool answered = core.sda == board.sda && core.scl == board.scl && !jammed_clocks &&
                          transfer(address_byte, core.i2c.data(), core.i2c.size());
    if (jammed_clocks) pass(1000 * (board.core == 2 ? 1000 : core.i2c_limit_ms));
    for (int n = 0; !answered && core.logs && board.core == 3 && n < 3; n++) {
      const char line[] = "E (312) i2c.master: a chip at that address gave no acknowledgement\r\n";
      print(line, strlen(line));
    }
    return answered && !jammed_clocks;
  }
};

static thread_local Chip* chip;  // that is running

HardwareSerial Serial;
TwoWire Wire;

uint32_t micros() { return chip->now_us - chip->booted_us; }
uint32_t millis() { return (chip->now_us - chip->booted_us) / 1000; }
void delay(uint32_t ms) { chip->pass(1000 * ms - micros() % 1000); }  // in ticks of the scheduler
void delayMicroseconds(uint32_t us) { chip->pass(us); }

void pinMode(uint8_t number, uint8_t mode) {
  Pin& pin = chip->pin(number);
  const bool clocks = number == chip->board.scl && pin.mode != OUTPUT && mode == OUTPUT;
  if (clocks && !pin.latch && chip->jammed_clocks > 0) chip->jammed_clocks--;
  chip->core.modes[number] = pin.mode = mode;
  pin.ledc = -1;
  chip->ever_enabled |= chip->isEnabled();
}

int gpio_set_level(gpio_num_t number, uint32_t level) {
  Pin& pin = chip->pin(number);
  const bool pings = number == chip->board.trigger && pin.mode == OUTPUT && pin.latch && !level;
  if (const int echo_us = pings ? chip->ping() : 0) {
    chip->rise_us = chip->now_us + kEchoDelayUs;
    chip->fall_us = chip->rise_us + echo_us;
  }
  pin.latch = level;
  chip->ever_enabled |= chip->isEnabled();
  return 0;
}

void digitalWrite(uint8_t number, uint8_t level) {
  chip->pin(number);
  if (chip->board.core == 2 || chip->core.modes[number]) gpio_set_level(gpio_num_t(number), level);
}

int gpio_get_level(gpio_num_t number) {
  const Pin& pin = chip->pin(number);
  if (number == chip->board.sda) return !chip->jammed_clocks;
  if (chip->driven.count(number)) return chip->driven[number];
  return number == chip->board.scl || pin.mode == INPUT_PULLUP;
}

int digitalRead(uint8_t number) { return gpio_get_level(gpio_num_t(number)); }

void attachInterrupt(uint8_t number, void (*handler)(), int) {
  if (number == chip->board.echo) chip->core.on_echo = handler;
}

uint32_t analogReadMilliVolts(uint8_t number) {
  chip->pin(number);
  chip->pass(100);
  const int mv = number == chip->board.battery ? chip->analog_mv : 0;
  return chip->board.is_original_chip ? min(max(mv, 142), 3100) : min(mv, 2500);
}

void pinMatrixOutDetach(uint8_t number, bool, bool) { chip->pin(number).ledc = -1; }

uint32_t ledcSetup(uint8_t channel, uint32_t hz, uint8_t bits) {
  const bool is_original = chip->board.is_original_chip;
  if (channel >= (is_original ? 16 : 8) || bits > (is_original ? 20 : 14)) return 0;
  chip->ledc[channel].bits = bits;
  return chip->ledc[channel].hz = hz;
}

// The channel keeps whatever duty it had.
void ledcAttachPin(uint8_t number, uint8_t channel) { chip->pin(number).ledc = channel; }

bool ledcAttach(uint8_t number, uint32_t hz, uint8_t bits) {
  const int channel = chip->core.ledc_of_pin.size();
  if (chip->core.ledc_of_pin.count(number) || !ledcSetup(channel, hz, bits)) return false;
  ledcAttachPin(number, chip->core.ledc_of_pin[number] = channel);
  return true;
}

// On the original chip, it spins until the channel's last duty has taken effect.
bool ledcWrite(uint8_t which, uint32_t duty) {
  if (chip->board.core == 3 && !chip->core.ledc_of_pin.count(which)) return false;
  Ledc& ledc = chip->ledc[chip->board.core == 3 ? chip->core.ledc_of_pin[which] : which];
  if (!ledc.hz) return false;
  if (chip->board.is_original_chip) chip->pass(max<int64_t>(ledc.used_us - chip->now_us, 0));
  const int period_us = 1000000 / ledc.hz;
  ledc.duty = duty;
  ledc.used_us = (chip->now_us / period_us + 1) * period_us;
  return true;
}

void HardwareSerial::begin(unsigned long baud) {
  chip->core.has_serial = baud == 115200;
  while (available()) read();
}

int HardwareSerial::available() {
  const auto has_come = [](Line::value_type byte) { return byte.first <= chip->now_us; };
  const Line& line = chip->to_uart;
  return chip->core.has_serial ? std::count_if(line.begin(), line.end(), has_come) : 0;
}

int HardwareSerial::availableForWrite() { return max(kTxFifoBytes - chip->unsent(), 0); }

int HardwareSerial::read() {
  if (!available()) return -1;
  const int byte = chip->to_uart.front().second;
  chip->to_uart.pop_front();
  return byte;
}

size_t HardwareSerial::write(const uint8_t* data, size_t length) {
  if (chip->core.has_serial) chip->print(data, length);
  return length;
}

bool TwoWire::begin(int sda, int scl, uint32_t) {
  if (chip->core.sda >= 0) return true;
  chip->pin(chip->core.sda = sda < 0 ? 21 : sda);
  chip->pin(chip->core.scl = scl < 0 ? 22 : scl);
  return true;
}

void TwoWire::end() { chip->core.sda = -1; }
void TwoWire::setClock(uint32_t hz) { chip->core.i2c_hz = hz; }
void TwoWire::setTimeOut(uint16_t ms) { chip->core.i2c_limit_ms = ms; }

void TwoWire::beginTransmission(uint8_t address) {
  chip->core.address = address;
  chip->core.i2c.clear();
}

size_t TwoWire::write(const uint8_t* data, size_t length) {
  chip->core.i2c.insert(chip->core.i2c.end(), data, data + length);
  return length;
}

uint8_t TwoWire::endTransmission() { return chip->exchange(chip->core.address << 1) ? 0 : 2; }

size_t TwoWire::requestFrom(uint8_t address, size_t length) {
  chip->core.i2c.assign(length, 0);
  return chip->exchange(address << 1 | 1) ? length : 0;
}

int TwoWire::read() {
  const int byte = chip->core.i2c.at(0);
  chip->core.i2c.erase(chip->core.i2c.begin());
  return byte;
}

void esp_log_level_set(const char*, esp_log_level_t level) { chip->core.logs = level; }

void esp_restart() { throw Restart(); }

int esp_timer_create(const esp_timer_create_args_t* settings, esp_timer_handle_t* timer) {
  chip->core.timer = *settings;
  *timer = reinterpret_cast<esp_timer_handle_t>(chip);
  return 0;
}

int esp_timer_start_once(esp_timer_handle_t timer, uint64_t after_us) {
  if (!timer || chip->core.timer_us != kNever) return -1;
  chip->core.timer_us = chip->now_us + after_us;
  return 0;
}

int esp_timer_stop(esp_timer_handle_t) {
  chip->core.timer_us = kNever;
  return 0;
}

extern "C" {

Chip* chip_open(const char* path, Transfer transfer, Ping ping) {
  chip = new Chip;
  chip->path = path;
  chip->transfer = transfer;
  chip->ping = ping;
  chip->now_us = -kBootUs / 1000 * 1000;  // so that the sketch starts at once, as an Uno's does
  chip->boot();
  chip->from_uart.clear();
  return chip;
}

void chip_close(Chip* self) {
  dlclose(self->sketch);
  delete self;
}

bool chip_run_until(Chip* self, uint64_t cycle) {
  chip = self;
  chip->until_us = cycle / kCyclesPerUs;
  while (chip->now_us < chip->until_us) {
    try {
      chip->run();
    } catch (const Restart&) {
      chip->boot();
    } catch (const std::exception& fault) {
      std::cerr << fault.what() << std::endl;
      return false;
    }
  }
  return true;
}

void chip_send(Chip* self, const uint8_t* data, int length) {
  Chip::queue(self->to_uart, self->until_us, data, length);
}

int chip_take(Chip* self, uint8_t* data, int room) {
  int length = 0;
  for (Line& line = self->from_uart; length < room && !line.empty(); line.pop_front()) {
    if (line.front().first > self->until_us) break;
    data[length++] = line.front().second;
  }
  return length;
}

// By the pin that has the same job on an Uno.
void chip_drive(Chip* self, int pin, bool level) {
  self->driven[pin == kUnoEchoPin ? self->board.echo : self->board.button] = level;
}

void chip_set_analog(Chip* self, int millivolts) { self->analog_mv = millivolts; }

void chip_jam_i2c(Chip* self, int clocks) { self->jammed_clocks = clocks; }

// By the EN pin, as opening the port does. Unlike a restart, it resets everything.
void chip_reset(Chip* self) {
  self->pins.clear();
  self->ledc.clear();
  self->boot();
}

void chip_hang(Chip* self) { self->core.is_hung = true; }

bool chip_enables_outputs(Chip* self) { return self->board.output_enable < 0 || self->isEnabled(); }

bool chip_ever_enabled_outputs(Chip* self) { return self->ever_enabled; }

// Of the servo on that channel's pin, or 0.
int chip_pulse_ns(Chip* self, int channel) {
  if (channel >= self->board.servo_count) return 0;
  const Ledc& ledc = self->ledc[self->pins[self->board.servos[channel]].ledc];
  return ledc.hz ? 1e9 / ledc.hz * ledc.duty / (1 << ledc.bits) : 0;
}

}  // extern "C"
