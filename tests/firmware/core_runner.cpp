// Runs the firmware's portable core on this computer, and prints all that it decides.
// The input is records of a length byte and that many bytes from the host; length 0 is one step.

#include <cstdio>
#include <memory>

#include "bridge.h"

static void take(const Frame& frame, Bridge& bridge) {
  const int length = frame.length + kFrameOverhead;
  std::unique_ptr<uint8_t[]> encoded(new uint8_t[length]);  // exact, so that an overrun shows
  encodeFrame(frame, encoded.get());
  for (int i = 0; i < length; i++) printf("%02x", encoded[i]);
  if (frame.kind == kHello) {
    bridge.greet(frame.sequence);
  } else {
    printf(" %d", int(bridge.obey(frame)));
  }
  printf("\n");
}

int main() {
  Bridge bridge;
  FrameReader reader;
  bridge.setOutputs(0x7FFFFFFF);
  for (int length; (length = getchar()) != EOF;) {
    for (int i = 0; i < length; i++) {
      Frame frame;
      if (reader.feed(getchar(), frame)) take(frame, bridge);
    }
    if (length) continue;
    bridge.step();
    printf("state %d rejected %d", int(bridge.state()), reader.rejected());
    for (const int8_t axis : bridge.mounting().axes) printf(" %d", axis);
    for (int n = 0; n < kChannels; n++) {
      if (bridge.counts(n)) printf(" %d:%d", n, bridge.counts(n));
    }
    printf("\n");
  }
}
