"""A bare host for one board, with no driver and no port in between."""

from robotrl.hal.bridge.frames import Frame, FrameReader
from robotrl.hal.bridge.protocol import (
    WANTS_POWER,
    Info,
    Kind,
    PulseLimits,
    Result,
    Status,
    pack_arm,
    pack_pose,
)
from robotrl.hal.streaming import TICK_S

LIMITS = PulseLimits(min_us=1200, max_us=1800, rest_us=1500, slew_us_s=4000)


class Talker:
    """Each exchange takes one tick of the board's time."""

    def __init__(self, receive, tick):
        self._receive, self.tick = receive, tick
        self.sequence = 0

    def exchange(self, data):
        return FrameReader().feed(self._receive(data) + self.tick())

    def frame(self, kind, payload=b""):
        self.sequence = (self.sequence + 1) % 256
        return Frame(kind, self.sequence, payload).encode()

    def hello(self, wants=WANTS_POWER):
        (answer,) = self.exchange(self.frame(Kind.HELLO, wants))
        return Info.unpack(answer.payload)

    def ask(self, kind=Kind.POLL, payload=b""):
        (answer,) = self.exchange(self.frame(kind, payload))
        assert (answer.kind, answer.sequence) == (Kind.STATUS, self.sequence)
        return Status.unpack(answer.payload)

    def pose(self, *pulses_us):
        return self.ask(Kind.POSE, pack_pose(pulses_us))

    def poll_for(self, seconds):
        return [self.ask() for _ in range(round(seconds / TICK_S))]

    def keep_quiet(self, seconds):
        for _ in range(round(seconds / TICK_S)):
            assert self.tick() == b""

    def arm(self, *channels, limits=LIMITS):
        self.hello()
        for channel in channels:
            assert self.ask(Kind.LIMITS, limits.pack(channel)).result == Result.DONE
        assert self.ask(Kind.ARM, pack_arm(channels)).result == Result.DONE
        self.poll_for(len(channels) * TICK_S)
