"""Feetech STS servos, after the maker's FT-SCS protocol manual and STS memory table."""

from robotrl.hal.bus.codec import BROADCAST, Codec, Packet, Register, Reply
from robotrl.hal.bus.family import Family, Fault, Setting, VoltageWarning, WindingCurrent

ACCELERATION = Register(41)
SPEED_LIMIT = Register(46, 2)
MODE = Register(33)
RESOLUTION = Register(30)
PHASE = Register(18)
UNLOAD_ON = Register(19)
LOCK = Register(55)
ACCELERATION_MULTIPLIER = Register(86)
_SIGN = 0x8000


class FeetechCodec(Codec):
    """The FT-SCS codec: FF FF, ID, length, code, data, checksum. Replies look like requests."""

    header = b"\xff\xff"
    width = 1

    def encode(self, packet: Packet) -> bytes:
        body = bytes([packet.servo, len(packet.data) + 2, packet.code]) + packet.data
        return self.header + body + bytes([~sum(body) & 0xFF])

    def decode(self, frame: bytes) -> Packet | None:
        if len(frame) < 6 or sum(frame[2:]) & 0xFF != 0xFF:
            return None
        return Packet(frame[2], frame[4], frame[5:-1])

    def from_reply(self, reply: Reply) -> Packet:
        return Packet(*reply)

    def to_reply(self, packet: Packet) -> Reply | None:
        return None if packet.servo == BROADCAST else Reply(*packet)

    def pack(self, value: int, size: int) -> bytes:
        """Encode a register's value. A negative one is a sign bit and a magnitude."""
        return (value if value >= 0 else _SIGN - value).to_bytes(size, "little")

    def unpack(self, data: bytes) -> int:
        value = int.from_bytes(data, "little")
        return _SIGN - value if value & _SIGN else value


FEETECH = Family(
    name="Feetech STS",
    tool="Feetech's FD program",
    codec=FeetechCodec(),
    bauds=(1_000_000, 500_000, 250_000, 128_000, 115_200, 76_800, 57_600, 38_400),
    models=(777, 2825),  # STS3215 and STS3250
    catalogue={777: "sts3215"},
    faults={
        0x01: Fault.VOLTAGE,
        0x02: Fault.ENCODER,
        0x04: Fault.HEAT,
        0x08: Fault.OVERLOAD,  # by current
        0x20: Fault.OVERLOAD,  # by duty cycle
    },
    settings=(
        Setting("operating mode", MODE, (0,), "0, position"),
        Setting("angle resolution", RESOLUTION, (1,), "1"),
    ),
    # An acceleration of 0 means a stored cap, times the multiplier, and none if that is 0 too.
    # The lock keeps the multiplier from being stored.
    # A speed of 0 means either fastest or stop, by a stored option. In the finer of the two
    # units that the servo may use, 4000 is 58 rpm, which is more than it can do.
    full_speed={LOCK: 1, ACCELERATION_MULTIPLIER: 0, ACCELERATION: 0, SPEED_LIMIT: 4000},
    model=Register(3, 2),
    firmware=Register(0, 2),
    mixes_firmware=False,
    min_position=Register(9, 2),
    max_position=Register(11, 2),
    torque=Register(40),
    p_gain=Register(21),
    lock=LOCK,
    goal=Register(42, 2),
    position=Register(56, 2),
    voltage=Register(62),
    temperature=Register(63),
    duty=Register(60, 2),  # the table calls it the load
    full_duty=1000,
    duty_sign=0x400,
    current=Register(69, 2),
    # Only the newest table gives the current a sign. The 12 V STS3215 stalls at 2.7 A, but has
    # the same model number. Data sheets give standby currents of 21 to 30 mA.
    feedback={
        777: WindingCurrent(0.0065, stall_a=2.5, standby_a=0.025, signed=False),
        2825: WindingCurrent(0.0065, stall_a=4.2, standby_a=0.025, signed=False),
    },
    no_current_flag=(PHASE, 0x20),
    # The 7.4 V model flags anything over 8 V, and two lithium cells start at 8.4 V.
    voltage_warning=VoltageWarning(0x01, UNLOAD_ON, low_v=6.0, high_v=8.6),
    alarm_mask=0x2F,
    forgets_turns=False,
)
