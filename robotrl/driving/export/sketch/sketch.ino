// Walks an exported gait, or drives a gait set, with no computer attached. It needs no libraries.
//
// The robot starts limp. Put it down crouched and press the button: it stands, walks a little way,
// crouches and goes limp. A second press ends that early. Or send it these, one to a line:
//
//   d 100 -20     drive at 100 mm/s, turning right at 20 deg/s, for half a second (gait sets only)
//   d 0 45 2000   turn left on the spot for 2000 ms; 5000 is the most
//   s  stop     u  stand up     l  lie down     w  walk as for the button     ?  say the status
//
// It stops on a fall if it has an IMU, and on a low battery if it has the divider. It keeps count of
// its servos' heat, and rests in time. It sees neither an edge nor a wall. The LED is lit while the
// servos are powered. If it blinks, the port says why, and the robot stays down until it is sent s,
// or the button is pressed.

#include "board.h"
#include "pilot.h"

const uint16_t kCycles = GAIT_CYCLES;  // between the ramps; raise it for a longer walk
const uint32_t kCommandBaud = 115200;  // many Bluetooth modules come at 9600
static auto& port = Serial;            // for a module on a Pico or Mega, Serial1

#if !defined(ARDUINO_ARCH_ESP32)  // whose pins are in the robot file
const uint8_t kButtonPin = 8;     // the button's other side goes to GND
const uint8_t kLedPin = LED_BUILTIN;
#endif

static_assert(isSpare(kButtonPin), "kButtonPin is this board's SDA or SCL. Choose another.");

static Board board;

static void detectParts() { board.detect(); }

static Pilot pilot(board.bridge, detectParts, kCycles * GAIT_PERIOD_S);
static bool was_asked = true, was_misunderstood;

static Senses sense() {
  const bool has_channels = (board.outputs.channels() & kUsedChannels) == kUsedChannels;
  return {has_channels && !board.outputs.lost(),
          board.imu.present(),
          board.imu.knowsBias(),
          board.imu.attitude(board.bridge.mounting()),
          board.battery.present(),
          board.battery.millivolts()};
}

// Only a change counts, so a button that is held or shorted at power-up starts nothing.
static void readButton() {
  const uint8_t kDebounceTicks = 3;
  static bool was_down = true;
  static uint8_t changed_ticks = 0;
  const bool is_down = digitalRead(kButtonPin) == LOW;
  changed_ticks = is_down == was_down ? 0 : changed_ticks + 1;
  if (changed_ticks < kDebounceTicks) return;
  changed_ticks = 0;
  was_down = is_down;
  if (is_down) pilot.press();
}

// A few bytes at a time, so that a flood cannot starve the rest of the loop.
static void readCommands() {
  static CommandReader reader;
  for (uint8_t n = 0; n < 32 && port.available(); n++) {
    Command command;
    if (!reader.feed(port.read(), command)) continue;
    was_asked |= command.letter == '?';
    was_misunderstood |= !pilot.obey(command);
  }
}

// Programs may rely on the word before the colon.
static const char* wording(Report status) {
  switch (status) {
    case Report::kLimp:
      if (board.imu.present()) return PSTR("limp: Ready.\r\n");
      return PSTR("limp: Ready, but with no IMU to steer or sense a fall.\r\n");
    case Report::kMoving: return PSTR("moving:\r\n");
    case Report::kStanding: return PSTR("standing:\r\n");
    case Report::kWalking: return PSTR("walking:\r\n");
    case Report::kUncalibrated:
      return PSTR("uncalibrated: Not calibrated. Run `robotrl calibrate`, then export again.\r\n");
    case Report::kNoServos: return PSTR("servos: A PCA9685 does not answer. Check its wiring.\r\n");
    case Report::kNoImu: return PSTR("imu: It does not answer. Check its wiring.\r\n");
    case Report::kRestless: return PSTR("restless: Put it down, so that the gyro can settle.\r\n");
    case Report::kFallen: return PSTR("fallen: Set it upright.\r\n");
    case Report::kLowBattery: return PSTR("battery: Swap it, or switch the servo power on.\r\n");
    case Report::kHot: return PSTR("hot: Let the servos cool.\r\n");
    default: return PSTR("button: It was pressed.\r\n");
  }
}

// Never waits for the port, which may be slow or unheard.
static void speak() {
  static const char* unsent;
  static Report reported;
  while (unsent && port.availableForWrite()) {
    port.write(pgm_read_byte(unsent));
    if (!pgm_read_byte(++unsent)) unsent = nullptr;
  }
  if (unsent) return;
  if (was_asked || pilot.report() != reported) {
    unsent = wording(reported = pilot.report());
    was_asked = false;
  } else if (was_misunderstood) {
    unsent = ROBOT_HAS_SET ? PSTR("unknown: Send d MM_S DEG_S [MS], s, u, l, w or ?\r\n")
                           : PSTR("unknown: Send s, u, l, w or ?. Only a gait set takes d.\r\n");
    was_misunderstood = false;
  }
}

void setup() {
  platform::startWatchdog();
  if (kButtonPin != kNoPin) pinMode(kButtonPin, INPUT_PULLUP);
  if (kLedPin != kNoPin) pinMode(kLedPin, OUTPUT);
  port.begin(kCommandBaud);
  pilot.begin();
}

void loop() {
  static uint32_t ticked_ms;
  platform::feedWatchdog();
  readCommands();
  const uint32_t now_ms = millis();
  if (now_ms - ticked_ms >= kTickMs) {
    ticked_ms = now_ms - ticked_ms > 2 * kTickMs ? now_ms : ticked_ms + kTickMs;  // never hurry
    if (kButtonPin != kNoPin) readButton();
    pilot.tick(sense());
    speak();
    const bool is_lit = pilot.hasTrouble() ? bool(now_ms & 256) : pilot.isPowered();
    if (kLedPin != kNoPin) digitalWrite(kLedPin, is_lit);
  }
  if (!board.service(millis()) && !port.available()) platform::idle();
}
