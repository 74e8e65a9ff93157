// robotrl's bridge: servo pulses from a computer, within limits that this board enforces.
// Upload it as it is. Pins are in config.h; docs/hardware.md shows the wiring.

#include "board.h"
#include "config.h"
#include "framing.h"
#include "meter.h"
#include "platform.h"
#include "sonar.h"

static Board board;
static FrameReader reader;
static Sonar sonar;
static Meter meter;
static bool sends_power;  // an older host takes no longer STATUS

static void detectParts() {
  board.detect();
  meter.detect();
}

static uint8_t features() {
  return (board.outputs.hasChip(0) ? kFirstChip : 0) |
         (board.outputs.hasChip(1) ? kSecondChip : 0) | (board.imu.present() ? kImu : 0) |
         (board.battery.present() ? kBattery : 0) | (sonar.present() ? kRange : 0) |
         (board.imu.unknown() ? kUnknownImu : 0);
}

static void send(Kind kind, uint8_t sequence, const void* payload, uint8_t length) {
  uint8_t encoded[sizeof(Status) + kFrameOverhead];
  const Frame frame = {kind, sequence, static_cast<const uint8_t*>(payload), length};
  Serial.write(encoded, encodeFrame(frame, encoded));
}

static void answerHello(const Frame& frame) {
  if (!board.bridge.powered()) detectParts();
  board.bridge.greet(frame.sequence);
  sends_power = meter.present() && frame.length && (frame.payload[0] & kWantsPower);
  const Info info = {
      {'R', 'R', 'L', 'B'}, kProtocolVersion, features(),
      board.imu.identity(), meter.chip(),     meter.address(),
      board.outputs.channels(),
  };
  send(kInfo, frame.sequence, &info, sizeof info - (kServoPinCount ? 0 : sizeof info.channels));
}

static void answerOrder(const Frame& frame) {
  Status status;
  status.result = board.bridge.obey(frame);
  status.state = board.bridge.state();
  status.features = features();
  status.clock_ms = millis();
  status.attitude = board.imu.attitude(board.bridge.mounting());
  status.battery_mv = board.battery.millivolts();
  status.range_mm = sonar.rangeMm();
  status.pings = sonar.pings();
  status.rejected = reader.rejected();
  status.power = meter.power(status.clock_ms);
  send(kStatus, frame.sequence, &status, sizeof status - (sends_power ? 0 : sizeof(Power)));
}

static bool hasRoomToAnswer() {
  return Serial.availableForWrite() >= int(sizeof(Status) + kFrameOverhead);
}

// At most a frame's worth at a time, so that a flood cannot starve the rest of the loop.
static void serveHost() {
  for (uint8_t n = 0; n < kMaxEncoded && Serial.available() && hasRoomToAnswer(); n++) {
    Frame frame;
    // Answering an answer would never end on a line that echoes.
    if (!reader.feed(Serial.read(), frame) || (frame.kind & kAnswerBit)) continue;
    if (frame.kind == kHello) {
      answerHello(frame);
    } else {
      answerOrder(frame);
    }
  }
}

void setup() {
  platform::startWatchdog();
  Serial.begin(kBaud);
  sonar.begin();
  detectParts();
}

void loop() {
  platform::feedWatchdog();
  serveHost();
  const uint32_t now_ms = millis();
  const bool busy = board.service(now_ms);
  meter.service(now_ms);
  sonar.service(now_ms);
  if (!busy && !Serial.available()) platform::idle();
}
